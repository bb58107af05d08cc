package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/remote"
)

// encodings has the extension of the codec for each Content-Encoding.
var encodings = map[string]string{"gzip": ".gz", "x-gzip": ".gz", "deflate": ".deflate", "zstd": ".zst"}

func encodingOf(reply *http.Response) string {
	encoding := strings.ToLower(strings.Join(reply.Header.Values("Content-Encoding"), ", "))
	if encoding == "identity" || encoding == "utf-8" { // a common mistake for the charset
		return ""
	}
	return encoding
}

// openStream reads a whole reply as it comes. If none is given, it asks for one.
func (s *system) openStream(path string, reply *http.Response, offset int64) (_ io.ReadCloser, err error) {
	if reply == nil {
		reply, err = s.get(context.Background(), path, http.Header{})
		if err != nil {
			return nil, err
		}
		if reply.StatusCode == http.StatusPartialContent {
			discard(reply)
			return nil, errors.New("the server sent only a part of it")
		}
	}
	content, err := decode(path, reply)
	if err == nil {
		_, err = io.CopyN(io.Discard, content, offset)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		discard(reply)
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{content, reply.Body}, nil
}

// decode undoes the Content-Encoding, unless it only repeats what the name says, as for x.csv.gz.
func decode(path string, reply *http.Response) (io.Reader, error) {
	body, encoding := bodyReader{path, reply.Body}, encodingOf(reply)
	c := codec.Named(encodings[encoding])
	switch {
	case encoding == "" || reply.ContentLength == 0 || c != nil && c == codec.Named(path):
		return body, nil
	case c == nil:
		return nil, fmt.Errorf("the server sent it with the Content-Encoding %.20q, which is not supported", encoding)
	}
	return c.NewReader(body)
}

// bodyReader tells a reply that broke off from one that has ended.
type bodyReader struct {
	path string
	body io.Reader
}

func (r bodyReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	if err != nil && err != io.EOF {
		err = &fs.PathError{Op: "read", Path: r.path, Err: remote.Cause(err)}
	}
	return n, err
}
