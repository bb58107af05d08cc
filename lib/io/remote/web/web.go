// Package web is the files.System that reads http:// and https:// URLs. It is a heavy part.
//
// A URL whose server sends ranges and tells versions apart is a regular file. Any other is a pipe, and is read once.
package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"pigpipe/lib/io/files"
	"pigpipe/lib/io/remote"
)

const (
	// probeBytes is what Stat asks for. It uses GET, since a presigned URL allows no HEAD.
	probeBytes = 64 << 10
	// mostKeptBytes bounds the starts of files that are kept to save a request.
	mostKeptBytes = 8 << 20
	// longestHold is how long a reply may wait for its reader. After that the server may have given up on it.
	longestHold = 5 * time.Second
)

// Register gives http:// and https:// their client.
func Register() {
	for _, scheme := range []string{"http", "https"} {
		files.Register(scheme, func() (files.System, error) { return newSystem(), nil })
	}
}

type system struct {
	files.Refusing
	client    *http.Client
	probes    remote.Cache[*probe]
	keptBytes atomic.Int64
}

func newSystem() *system {
	transport := new(http.Transport)
	remote.Configure(transport)
	return &system{
		Refusing: files.Refusing{Err: files.ErrReadOnly},
		client:   &http.Client{Transport: transport, CheckRedirect: checkRedirect},
	}
}

// probe is what the first request for a URL has found.
type probe struct {
	info *files.Info
	// start is the beginning of a regular file.
	start []byte
	// held is the unread reply of a pipe, until it is taken or gets too old.
	mu   sync.Mutex
	held *http.Response
}

func (p *probe) take() (reply *http.Response) {
	p.mu.Lock()
	defer p.mu.Unlock()
	reply, p.held = p.held, nil
	return reply
}

func (s *system) probe(path string) (*probe, error) {
	if known, found := s.probes.Get(path); found {
		return known, nil
	}
	reply, err := s.get(context.Background(), path, http.Header{"Range": {remote.Range(0, probeBytes)}}) //nolint:bodyclose // it may be held
	if err != nil && !errors.Is(err, errNoSuchRange) {
		return nil, err
	}
	p := &probe{info: &files.Info{Base: filepath.Base(files.WithoutQuery(path)), Bits: fs.ModeNamedPipe | 0o666}}
	if err == nil {
		s.examine(p, reply)
	}
	s.probes.Put(path, p)
	return p, nil
}

// examine fills a probe from its reply, which it holds or closes.
func (s *system) examine(p *probe, reply *http.Response) {
	p.info.Modified, _ = http.ParseTime(reply.Header.Get("Last-Modified")) // it may be unknown
	offset, size, isRange := remote.ParseRange(reply.Header.Get("Content-Range"))
	isRange = isRange && offset == 0 && reply.StatusCode == http.StatusPartialContent
	switch {
	case isRange && versionOf(reply) != "" && encodingOf(reply) == "":
		p.info.Bits, p.info.Bytes, p.info.Version = 0o666, size, versionOf(reply)
		if s.keptBytes.Add(min(size, probeBytes)) <= mostKeptBytes {
			p.start, _ = io.ReadAll(io.LimitReader(reply.Body, min(size, probeBytes))) // what is missing is asked for again
		}
	case reply.StatusCode == http.StatusOK || isRange && reply.ContentLength == size:
		p.info.Bytes, p.held = max(reply.ContentLength, 0), reply
		time.AfterFunc(longestHold, func() {
			if p.take() != nil {
				discard(reply)
			}
		})
		return
	}
	discard(reply)
}

// versionOf returns a strong ETag, which is in quotes, or else the time of the last change.
func versionOf(reply *http.Response) string {
	tag := reply.Header.Get("ETag")
	if strings.HasPrefix(tag, `"`) {
		return tag
	}
	return reply.Header.Get("Last-Modified")
}

func (s *system) Stat(path string) (fs.FileInfo, error) {
	p, err := s.probe(path)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return p.info, nil
}

func (s *system) List(path string) ([]fs.DirEntry, error) {
	return nil, &fs.PathError{Op: "list", Path: path, Err: syscall.ENOTDIR}
}

func (s *system) Open(path string, offset int64) (io.ReadCloser, error) {
	p, err := s.probe(path)
	if err == nil && p.info.Version != "" {
		return remote.NewObject(path, p.info, offset, s.ranges(path, p.info, p.start)), nil
	}
	var body io.ReadCloser
	if err == nil {
		body, err = s.openStream(path, p.take(), offset) //nolint:bodyclose // the stream closes it
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return body, nil
}

func (s *system) OpenVersion(path string, info *files.Info) (files.Object, error) {
	return remote.NewObject(path, info, 0, s.ranges(path, info, nil)), nil
}

// ranges returns the getter of one version of a file, whose start may be known.
func (s *system) ranges(path string, info *files.Info, start []byte) remote.Getter {
	condition := "If-Unmodified-Since"
	if strings.HasPrefix(info.Version, `"`) {
		condition = "If-Match"
	}
	return func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
		if offset+length <= int64(len(start)) {
			return io.NopCloser(bytes.NewReader(start[offset:])), nil
		}
		reply, err := s.get(ctx, path, http.Header{"Range": {remote.Range(offset, length)}, condition: {info.Version}})
		if errors.Is(err, errNoSuchRange) {
			return nil, files.ErrChanged
		} else if err != nil {
			return nil, err
		}
		// A server may ignore the condition.
		switch {
		case versionOf(reply) != info.Version:
			err = files.ErrChanged
		case encodingOf(reply) != "":
			err = fmt.Errorf("the server sent a part of it as %s, and another as it is", encodingOf(reply))
		default:
			err = remote.CheckRange(reply.Header.Get("Content-Range"), reply.ContentLength, offset, info.Bytes)
		}
		if err != nil {
			discard(reply)
			return nil, err
		}
		return reply.Body, nil
	}
}
