// Package hdfs is the files.System that talks to HDFS. It is a heavy part.
package hdfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"

	"pigpipe/lib/io/files"
)

const defaultPort = "8020"

// Scheme is its name in the table of package files.
const Scheme = "hdfs"

// System is every HDFS that the settings in HADOOP_CONF_DIR lead to.
type System struct {
	site    *settings
	conf    hadoopconf.HadoopConf
	user    string
	mu      sync.Mutex
	clients map[string]*hdfs.Client // by address
}

// Register gives hdfs:// its client.
func Register() { files.Register(Scheme, func() (files.System, error) { return Shared() }) }

// Shared returns the process's System. Its first call reads Hadoop's settings, and connects to nothing yet.
var Shared = sync.OnceValues(newSystem)

func newSystem() (*System, error) {
	site, err := readSettings(settingsFolders())
	if err != nil {
		return nil, fmt.Errorf("can't read Hadoop's settings: %w", err)
	}
	s := &System{site: site, conf: site.properties, user: os.Getenv("HADOOP_USER_NAME"), clients: map[string]*hdfs.Client{}}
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

// Home returns the folder that Hadoop takes relative paths against.
func (s *System) Home() (string, error) {
	root, err := s.site.defaultSystem()
	switch {
	case err != nil:
		return "", err
	case files.SchemeOf(root).Name == Scheme:
		return files.Join(root, "user", s.user), nil
	case strings.HasPrefix(root, "file:"):
		return os.Getwd()
	default:
		return "", fmt.Errorf("fs.defaultFS is %s, but only hdfs: and file: are supported", root)
	}
}

// UsualHome returns the user's folder on whichever name node is the default when the path is used.
func (s *System) UsualHome() string { return files.Join("hdfs:///user", s.user) }

func (s *System) client(path string) (*hdfs.Client, error) {
	options := hdfs.ClientOptionsFromConf(s.conf)
	host := files.Host(path)
	if host != "" {
		options.Addresses = s.conf.NamenodesForNameservice(host)
		if options.Addresses == nil {
			options.Addresses = []string{host}
		}
	}
	for i, address := range options.Addresses {
		if !strings.Contains(address, ":") {
			options.Addresses[i] += ":" + defaultPort
		}
	}
	switch {
	case len(options.Addresses) == 0:
		return nil, errors.New("no name node is known: write hdfs://HOST:PORT/..., or set HADOOP_CONF_DIR to the folder of core-site.xml")
	case options.KerberosClient != nil:
		return nil, errors.New("the cluster uses Kerberos, which is not supported")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	key := strings.Join(options.Addresses, ",")
	if s.clients[key] == nil {
		options.User, options.DatanodeRecovery = s.user, true
		client, err := hdfs.NewClient(options)
		if err != nil {
			return nil, err
		}
		s.clients[key] = client
	}
	return s.clients[key], nil
}

// with runs do on the path's own HDFS.
func (s *System) with(op, path string, do func(c *hdfs.Client, name string) error) error {
	c, err := s.client(path)
	if err == nil {
		_, name := files.Split(files.Clean(path))
		err = do(c, name)
	}
	return failure(op, path, err)
}

// failure names the whole path, and uses the system's words where they fit.
func failure(op, path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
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

// masked applies the cluster's umask, which is the client's job.
func (s *System) masked(mode fs.FileMode) fs.FileMode {
	mask, err := strconv.ParseUint(s.conf["fs.permissions.umask-mode"], 8, 9)
	if err != nil {
		mask = 0o022
	}
	return mode &^ fs.FileMode(mask)
}

// Open implements files.System.
func (s *System) Open(path string, offset int64) (io.ReadCloser, error) {
	r := &reader{path: path}
	return r, s.with("open", path, func(c *hdfs.Client, name string) (err error) {
		r.file, err = c.Open(name)
		if err == nil {
			r.left = r.file.Stat().Size() - offset
			_, err = r.file.Seek(offset, io.SeekStart)
		}
		return err
	})
}

type reader struct {
	path string
	file *hdfs.FileReader
	left int64
	mu   sync.Mutex // of ReadAt
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	r.left -= int64(n)
	if r.left <= 0 && errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, failure("read", r.path, err)
}

// ReadAt implements files.Random. The client's own moves the file's offset.
func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if offset >= r.Size() {
		return 0, io.EOF
	}
	n, err := r.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) && offset+int64(n) >= r.Size() {
		return n, io.EOF
	}
	return n, failure("read", r.path, err)
}

// Size implements files.Random.
func (r *reader) Size() int64 { return r.file.Stat().Size() }

func (r *reader) Close() error { return failure("close", r.path, r.file.Close()) }

// Append implements files.System.
func (s *System) Append(path string, _ fs.FileMode) (io.WriteCloser, error) {
	w := &writer{path: path}
	return w, s.with("open", path, func(c *hdfs.Client, name string) error {
		defaults, err := c.ServerDefaults()
		if err != nil {
			return err
		}
		w.file, err = c.Append(name)
		if errors.Is(err, fs.ErrNotExist) {
			w.file, err = c.CreateFile(name, defaults.Replication, defaults.BlockSize, s.masked(0o666))
		}
		return err
	})
}

type writer struct {
	path string
	file *hdfs.FileWriter
}

func (w *writer) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil // the client would start a block, and one that stays empty is never complete
	}
	n, err := w.file.Write(p)
	return n, failure("write", w.path, err)
}

// Close waits until the data nodes have reported the last block, as Hadoop's own client does.
func (w *writer) Close() error {
	err := w.file.Close()
	for pause := 5 * time.Millisecond; hdfs.IsErrReplicating(err) && pause < time.Minute; pause *= 2 {
		time.Sleep(pause)
		err = w.file.Close()
	}
	return failure("close", w.path, err)
}
