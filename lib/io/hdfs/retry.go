package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// longPause is more than a failover usually needs.
const longPause = 5 * time.Second

// passingExceptions are those after which Hadoop's own client tries again.
var passingExceptions = []string{"StandbyException", "RetriableException", "NotReplicatedYetException", "RecoveryInProgressException"}

// mayPass reports whether an error may come of a failover, a restart or a busy server.
// The client gives most of those only as text.
func mayPass(err error) bool {
	if err == nil {
		return false
	}
	// A path may hold any words.
	text := withoutPath(err).Error()
	has := func(words string) bool { return strings.Contains(text, words) }
	if slices.ContainsFunc(passingExceptions, has) {
		return true
	}
	if has("no available namenodes") {
		return !has("SASL handshake") || has("EOF") || has(" tcp ") // wrong credentials stay wrong
	}
	return mayHaveRun(err) || hdfs.IsErrWritePipelineFailed(err)
}

// mayHaveRun reports whether a call was sent, and its answer lost.
func mayHaveRun(err error) bool {
	_, isNetwork := errors.AsType[*net.OpError](err)
	return isNetwork || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// retry calls do until its error is not one that may pass, with the pauses of Hadoop's own client in a failover.
func (s *System) retry(do func() error) error {
	attempts := s.number("dfs.client.failover.max.attempts", 15)
	pause := s.milliseconds("dfs.client.failover.sleep.base.millis", 500)
	err := do()
	for ; attempts > 0 && mayPass(err); attempts-- {
		if pause > longPause {
			s.waiting.Do(func() {
				_, _ = fmt.Fprintf(os.Stderr, "%s: waiting for HDFS: %v\n", filepath.Base(os.Args[0]), withoutPath(err))
			})
		}
		time.Sleep(pause)
		pause = min(2*pause, s.milliseconds("dfs.client.failover.sleep.max.millis", 15_000))
		err = do()
	}
	return err
}

func (s *System) number(name string, fallback int) int {
	n, err := strconv.Atoi(s.conf[name])
	if err != nil || n <= 0 {
		return fallback
	}
	return n
}

func (s *System) milliseconds(name string, fallback int) time.Duration {
	return time.Duration(s.number(name, fallback)) * time.Millisecond
}

// limitTime gives every call a time limit.
func (s *System) limitTime(options *hdfs.ClientOptions) {
	dialer := net.Dialer{Timeout: s.milliseconds("ipc.client.connect.timeout", 20_000)}
	options.NamenodeDialFunc = dialer.DialContext
	options.NamenodeReadTimeout = s.milliseconds("ipc.client.rpc-timeout.ms", 120_000)
	options.NamenodeWriteTimeout = options.NamenodeReadTimeout
	options.DatanodeDialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return limitedConn{conn, s.milliseconds("dfs.client.socket-timeout", 60_000), s.milliseconds("dfs.datanode.socket.write.timeout", 480_000)}, nil
	}
}

// limitedConn limits each read and write, so a long transfer may take its time.
type limitedConn struct {
	net.Conn
	reading, writing time.Duration
}

func (c limitedConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(c.reading)) // if that fails, so does Read
	return c.Conn.Read(p)
}

func (c limitedConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(c.writing)) // if that fails, so does Write
	return c.Conn.Write(p)
}
