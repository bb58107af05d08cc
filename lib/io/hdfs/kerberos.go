package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
)

// No error here quotes a parser's, which might show a part of a ticket or a token.

// UsesKerberos reports whether the settings ask for it.
func (s *System) UsesKerberos() bool {
	return strings.EqualFold(s.conf["hadoop.security.authentication"], "kerberos")
}

// CheckTokens refuses a cluster on which the client can't use delegation tokens, as tasks must.
func (s *System) CheckTokens() error {
	protection := cmp.Or(s.conf["hadoop.rpc.protection"], "authentication")
	if s.UsesKerberos() && !strings.Contains(strings.ToLower(protection), "authentication") {
		return fmt.Errorf("hadoop.rpc.protection is %s, but tasks can reach HDFS only where it allows authentication", protection)
	}
	return nil
}

// authenticate takes a delegation token if this is a task that has one for the name nodes, and else the user's ticket.
func (s *System) authenticate(options *hdfs.ClientOptions, service string) (err error) {
	if !s.UsesKerberos() {
		return nil
	}
	if path := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); path != "" {
		options.Token, err = findToken(path, service, options.Addresses)
		if options.Token != nil || err != nil {
			adaptTokenHandshake(options)
			return err
		}
		if os.Getenv("CONTAINER_ID") != "" {
			return errors.New("the job has no delegation token for this name node: add it to mapreduce.job.hdfs-servers")
		}
	}
	if options.KerberosServicePrincipleName == "" {
		return errors.New("the cluster uses Kerberos, but its settings give no dfs.namenode.kerberos.principal")
	}
	options.KerberosClient, err = kerberosClient()
	return err
}

// findToken returns nil if the file has no token for a name service or one of its addresses.
func findToken(path, service string, addresses []string) (*hdfs.Token, error) {
	all, err := hdfs.LoadCredentialsFile(path)
	if err != nil {
		return nil, fmt.Errorf("can't read the delegation tokens in %s, which HADOOP_TOKEN_FILE_LOCATION names", path)
	}
	names := append([]string{"ha-hdfs:" + service}, addresses...)
	for _, address := range addresses {
		host, port, _ := net.SplitHostPort(address)
		numbers, _ := net.LookupHost(host) // the connection will tell of an unknown host
		for _, number := range numbers {
			names = append(names, net.JoinHostPort(number, port))
		}
	}
	for _, token := range all.Tokens {
		if token.Kind == hdfs.HDFSDelegationTokenKind && slices.Contains(names, token.Service) {
			return token, nil
		}
	}
	return nil, nil //nolint:nilnil // having no token is no fault
}

func ticketCache() (cache *credentials.CCache, err error) {
	path := strings.TrimPrefix(cmp.Or(os.Getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid())), "FILE:")
	if kind, _, hasKind := strings.Cut(path, ":"); hasKind && !strings.Contains(kind, "/") {
		return nil, fmt.Errorf("KRB5CCNAME names a %s cache, but Hadoop reads only files: set it to FILE:PATH, and run kinit", kind)
	}
	missing := fmt.Errorf("the cluster uses Kerberos, but there is no valid ticket in %s: run kinit", path)
	defer func() {
		if recover() != nil { // the parser indexes past the end of a file that is cut short
			cache, err = nil, missing
		}
	}()
	cache, err = credentials.LoadCCache(path)
	isValid := func(ticket *credentials.Credential) bool { return time.Now().Before(ticket.EndTime) }
	if err != nil || !slices.ContainsFunc(cache.GetEntries(), isValid) {
		return nil, missing
	}
	return cache, nil
}

func kerberosClient() (*client.Client, error) {
	cache, err := ticketCache()
	if err != nil {
		return nil, err
	}
	path, _, _ := strings.Cut(cmp.Or(os.Getenv("KRB5_CONFIG"), systemProperties()["java.security.krb5.conf"], "/etc/krb5.conf"), ":")
	realms, err := config.Load(path)
	if _, isHarmless := errors.AsType[config.UnsupportedDirective](err); err != nil && !isHarmless {
		return nil, fmt.Errorf("can't read Kerberos's settings: %w", err)
	}
	kerberos, err := client.NewFromCCache(cache, realms, client.DisablePAFXFAST(true))
	if err != nil {
		return nil, errors.New("the ticket cache has no ticket-granting ticket that can be read: run kinit")
	}
	return kerberos, nil
}

// shortName returns the name under which HDFS knows the user. Hadoop is asked if the cluster has rules for that.
func (s *System) shortName() (string, error) {
	if !s.UsesKerberos() {
		return s.user, nil
	}
	cache, err := ticketCache()
	if err != nil {
		return "", err
	}
	principal := cache.GetClientPrincipalName().PrincipalNameString()
	if cmp.Or(s.conf["hadoop.security.auth_to_local"], "DEFAULT") == "DEFAULT" {
		name, _, _ := strings.Cut(principal, "/")
		return name, nil
	}
	answer, err := ask("org.apache.hadoop.security.HadoopKerberosName", principal+"@"+cache.GetClientRealm())
	_, name, found := strings.Cut(answer, " to ")
	if !found {
		return "", fmt.Errorf("can't apply hadoop.security.auth_to_local to %s: %w", principal, cmp.Or(err, errors.ErrUnsupported))
	}
	return name, nil
}
