package hdfs

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"testing"

	"github.com/colinmarc/hdfs/v2"
)

func TestUmasks(t *testing.T) {
	for text, want := range map[string]fs.FileMode{"027": 0o027, "u=rwx,g=rx,o=": 0o027, "a=rwx,go-w": 0o022, "ug+rw": 0o117} {
		if got, err := parseUmask(text); got != want || err != nil {
			t.Errorf("%s gives %o, %v", text, got, err)
		}
	}
	for _, text := range []string{"099", "u", "u=z", "u=r,"} {
		if _, err := parseUmask(text); err == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{"3": 3, "128M": 128 << 20, "1g": 1 << 30, "m": 0, "1mm": 0, "-1": 0, "9e": 0} {
		if got, err := ParseSize(text); got != want || (err == nil) != (want > 0) {
			t.Errorf("%s gives %d, %v", text, got, err)
		}
	}
}

func TestOnlyPassingErrorsAreRetried(t *testing.T) {
	s := &System{conf: map[string]string{"dfs.client.failover.max.attempts": "2", "dfs.client.failover.sleep.base.millis": "1"}}
	for text, want := range map[string]int{
		"addBlock call failed (org.apache.hadoop.hdfs.server.namenode.NotReplicatedYetException)": 3,
		"no available namenodes: dial tcp 127.0.0.1:1: connect: connection refused":               3,
		"no available namenodes: SASL handshake: ticket expired":                                  1,
		"permission denied": 1,
	} {
		calls := 0
		err := s.retry(func() error {
			calls++
			return &fs.PathError{Op: "open", Path: "/StandbyException", Err: errors.New(text)}
		})
		if err == nil || calls != want {
			t.Errorf("%s: %d calls", text, calls)
		}
	}
}

func TestASilentNameNodeTimesOut(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	s := &System{user: "ann", clients: map[string]*hdfs.Client{}, conf: map[string]string{
		"ipc.client.rpc-timeout.ms": "20", "dfs.client.failover.max.attempts": "1", "dfs.client.failover.sleep.base.millis": "1",
	}}
	_, err = s.Stat("hdfs://" + listener.Addr().String() + "/a")
	if err == nil || errors.Is(err, os.ErrNotExist) {
		t.Errorf("Stat gives %v", err)
	}
}
