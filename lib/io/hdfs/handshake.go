package hdfs

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"

	"github.com/colinmarc/hdfs/v2"
)

// A name node accepts a token with one message, SUCCESS, that holds its own proof. The client expects that proof in a
// CHALLENGE, answers it, and only then expects SUCCESS. tokenConn turns the first exchange into the second.
type tokenConn struct {
	net.Conn
	// answers counts the name node's messages, up to that with its proof.
	answers int
	unread  bytes.Buffer
	// dropsReply is set until the client has answered the challenge that the name node never sent.
	dropsReply bool
}

const (
	proofAnswer      = 2
	mostAnswerBytes  = 1 << 20
	stateTag         = 0x10
	stateSuccess     = 0
	stateChallenge   = 3
	frameLengthBytes = 4
)

func adaptTokenHandshake(options *hdfs.ClientOptions) {
	dial := options.NamenodeDialFunc
	options.NamenodeDialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &tokenConn{Conn: conn}, nil
	}
}

func (c *tokenConn) Read(p []byte) (int, error) {
	if c.unread.Len() == 0 && c.answers < proofAnswer {
		if err := c.readAnswer(); err != nil {
			return 0, err
		}
	}
	if c.unread.Len() > 0 {
		return c.unread.Read(p)
	}
	return c.Conn.Read(p)
}

func (c *tokenConn) readAnswer() error {
	length := make([]byte, frameLengthBytes)
	if _, err := io.ReadFull(c.Conn, length); err != nil {
		return err
	}
	if binary.BigEndian.Uint32(length) > mostAnswerBytes {
		return errors.New("the server is no name node")
	}
	body := make([]byte, binary.BigEndian.Uint32(length))
	if _, err := io.ReadFull(c.Conn, body); err != nil {
		return err
	}
	c.answers++
	if at := statePlace(body); c.answers == proofAnswer && at > 0 && body[at] == stateSuccess {
		c.unread.Write(slices.Concat(length, body[:at], []byte{stateChallenge}, body[at+1:]))
		c.dropsReply = true
	}
	c.unread.Write(slices.Concat(length, body))
	return nil
}

// statePlace finds the first field of the second message, or returns 0. Each message follows its length.
func statePlace(body []byte) int {
	header, n := binary.Uvarint(body)
	if n <= 0 || header >= uint64(len(body)-n) {
		return 0
	}
	at := n + int(header)
	_, n = binary.Uvarint(body[at:])
	at += n
	if n <= 0 || at+1 >= len(body) || body[at] != stateTag {
		return 0
	}
	return at + 1
}

func (c *tokenConn) Write(p []byte) (int, error) {
	if c.dropsReply {
		c.dropsReply = false
		return len(p), nil
	}
	return c.Conn.Write(p)
}
