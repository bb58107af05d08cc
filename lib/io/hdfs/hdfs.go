// Package hdfs is the files.System that talks to HDFS. It is a heavy part.
package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/user"
	"strings"
	"sync"
	"syscall"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"

	"pigpipe/lib/io/files"
)

const defaultPort = "8020"

// Scheme is its name in the table of package files.
const Scheme = "hdfs"

// System is every HDFS that the settings in HADOOP_CONF_DIR lead to.
type System struct {
	site *settings
	conf hadoopconf.HadoopConf
	user string
	// owner returns the user's name in HDFS.
	owner func() (string, error)
	// waiting tells the user of the first long wait.
	waiting sync.Once
	mu      sync.Mutex
	clients map[string]*hdfs.Client // by address
}

// Register gives hdfs:// and viewfs:// their client.
func Register() {
	for _, scheme := range []string{Scheme, ViewScheme} {
		files.Register(scheme, func() (files.System, error) { return Shared() })
	}
}

// Shared returns the process's System. Its first call reads Hadoop's settings, and connects to nothing yet.
var Shared = sync.OnceValues(newSystem)

func newSystem() (*System, error) {
	site, err := readSettings(settingsFolders())
	if err != nil {
		return nil, fmt.Errorf("can't read Hadoop's settings: %w", err)
	}
	s := &System{site: site, conf: site.properties, user: os.Getenv("HADOOP_USER_NAME"), clients: map[string]*hdfs.Client{}}
	s.owner = sync.OnceValues(s.shortName)
	if s.user == "" {
		current, err := user.Current()
		if err != nil {
			return nil, fmt.Errorf("set HADOOP_USER_NAME: %w", err)
		}
		s.user = current.Username
	}
	return s, nil
}

// Settings returns the properties that were read, and the name under which HDFS is used.
func (s *System) Settings() (properties map[string]string, user string) { return s.conf, s.user }

// Folder returns that of the settings, or "" if there are none.
func (s *System) Folder() string { return s.site.folder }

// WithScript returns the settings with a script's properties in place of those that are not final.
func (s *System) WithScript(properties map[string]string) map[string]string {
	merged := maps.Clone(s.conf)
	for name, setting := range properties {
		if !s.site.final[name] {
			merged[name] = setting
		}
	}
	return merged
}

// clientPrefixes start the names of the properties that a client of HDFS reads.
var clientPrefixes = []string{
	"dfs.", "fs.default", "fs.permissions.", "fs.viewfs.", "fs.hdfs.impl", "ipc.client.",
	"hadoop.security.authentication", "hadoop.security.token.", "hadoop.security.key.provider.path", "hadoop.rpc.protection",
}

// TaskSettings returns those that a task on another machine needs to use HDFS as a script with these properties does.
func (s *System) TaskSettings(properties map[string]string) map[string]string {
	settings := s.WithScript(properties)
	maps.DeleteFunc(settings, func(name, _ string) bool {
		return !hasAnyPrefix(name, clientPrefixes) || strings.Contains(name, "password") || strings.Contains(name, "keytab")
	})
	return settings
}

// Home returns the folder that Hadoop takes relative paths against.
func (s *System) Home() (string, error) {
	root, err := s.site.defaultSystem()
	switch {
	case err != nil:
		return "", err
	case files.SchemeOf(root).Name == Scheme:
		owner, err := s.owner()
		return files.Join(root, cmp.Or(s.conf["dfs.user.home.dir.prefix"], "user"), owner), err
	case files.SchemeOf(root).Name == ViewScheme:
		owner, err := s.owner()
		return files.Join(root, cmp.Or(s.conf[mountPrefix(root)+"homedir"], "user"), owner), err
	case strings.HasPrefix(root, "file:"):
		return os.Getwd()
	default:
		return "", fmt.Errorf("fs.defaultFS is %s, but only hdfs:, viewfs: and file: are supported", root)
	}
}

// UsualHome returns the user's folder on whichever name node is the default when the path is used.
func (s *System) UsualHome() string { return files.Join("hdfs:///user", s.user) }

func (s *System) client(path string) (*hdfs.Client, error) {
	options := hdfs.ClientOptionsFromConf(s.conf)
	host, root := files.Host(path), s.conf[files.DefaultSystemProperty]
	switch {
	case host != "":
		options.Addresses = s.conf.NamenodesForNameservice(host)
		if options.Addresses == nil {
			options.Addresses = []string{host}
		}
	case files.SchemeOf(root).Name == ViewScheme:
		options.Addresses = nil // its host is the name of a mount table
	}
	if len(options.Addresses) == 0 {
		return nil, errors.New("no name node is known: write hdfs://HOST:PORT/..., or set HADOOP_CONF_DIR to the folder of core-site.xml")
	}
	for i, address := range options.Addresses {
		address = strings.Trim(strings.TrimPrefix(address, Scheme+":"), "/")
		if !strings.Contains(address, ":") {
			address += ":" + defaultPort
		}
		if _, _, err := net.SplitHostPort(address); err != nil {
			return nil, err
		}
		options.Addresses[i] = address
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	key := strings.Join(options.Addresses, ",")
	if s.clients[key] != nil {
		return s.clients[key], nil
	}
	options.User, options.DatanodeRecovery = s.user, true
	s.limitTime(&options)
	if err := s.authenticate(&options, cmp.Or(host, files.Host(root))); err != nil {
		return nil, err
	}
	connect := func() (err error) {
		s.clients[key], err = hdfs.NewClient(options)
		return err
	}
	// A lone name node that does not answer at first is more likely a wrong address than a restart.
	err := connect()
	if len(options.Addresses) > 1 && mayPass(err) {
		err = s.retry(connect)
	}
	return s.clients[key], err
}

// with runs do on the path's own HDFS, and again after an error that may pass.
func (s *System) with(op, path string, do func(c *hdfs.Client, name string) error) error {
	c, name, err := s.locate(path)
	if err == nil {
		err = s.retry(func() error { return do(c, name) })
	}
	return failure(op, path, err)
}

// change is with for a call that makes, moves or removes the path.
func (s *System) change(op, path string, do func(c *hdfs.Client, name string) error) error {
	if p, _ := s.resolve(path); p.isFixed {
		return failure(op, path, errMountTable)
	}
	return s.with(op, path, do)
}

func (s *System) locate(path string) (c *hdfs.Client, name string, err error) {
	p, err := s.resolve(path)
	if err != nil || p.url == "" {
		return nil, "", cmp.Or(err, fs.ErrNotExist)
	}
	_, name = files.Split(p.url)
	c, err = s.client(p.url)
	return c, name, err
}

func withoutPath(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cause.Err
	}
	return err
}

// failure names the whole path, and uses the system's words where they fit.
func failure(op, path string, err error) error {
	err = withoutPath(err)
	if remote, ok := errors.AsType[remoteError](err); ok {
		reason, _, _ := strings.Cut(remote.Message(), "\n")
		if reason != "" && !strings.Contains(strings.ToLower(reason), "token") {
			err = fmt.Errorf("%w: %s", err, reason)
		}
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF):
		err = io.ErrUnexpectedEOF // a connection has ended, not a file
	case errors.Is(err, syscall.ENOTEMPTY):
	case errors.Is(err, fs.ErrNotExist):
		err = syscall.ENOENT
	case errors.Is(err, fs.ErrExist):
		err = syscall.EEXIST
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

// remoteError is an exception of the name node, whose Error gives only the class.
type remoteError interface {
	error
	hdfs.Error
}
