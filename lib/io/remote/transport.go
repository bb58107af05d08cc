package remote

import (
	"context"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"pigpipe/lib/io/files"
)

// timeout is how long a server may be silent.
func timeout() time.Duration {
	seconds, err := strconv.ParseFloat(os.Getenv("PIG_REMOTE_TIMEOUT"), 32)
	if err != nil || seconds <= 0 {
		seconds = 30
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond)
}

// Configure gives a transport its time limits. They are on silence, so that a long transfer may take its time.
func Configure(t *http.Transport) {
	limit := timeout()
	dialer := &net.Dialer{Timeout: limit}
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &timedConn{conn, limit}, nil
	}
	t.Proxy, t.DisableCompression = http.ProxyFromEnvironment, true
	t.MaxIdleConnsPerHost, t.IdleConnTimeout = 4*files.Requests, limit/2
	// HTTP/2 would put the ranges on one connection.
	t.Protocols = new(http.Protocols)
	t.Protocols.SetHTTP1(true)
}

// timedConn fails when no byte has moved in either direction for a while.
type timedConn struct {
	net.Conn
	limit time.Duration
}

func (c *timedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.limit)) // it fails only on a closed connection
	return c.Conn.Read(p)
}

func (c *timedConn) Write(p []byte) (written int, err error) {
	const piece = 256 << 10
	for written < len(p) && err == nil {
		var n int
		_ = c.SetDeadline(time.Now().Add(c.limit))
		n, err = c.Conn.Write(p[written:min(written+piece, len(p))])
		written += n
	}
	return written, err
}
