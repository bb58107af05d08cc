// Package s3 is the files.System for Amazon S3 and the servers that speak its protocol. It is a heavy part.
//
// A folder is a prefix that some key has, up to a slash. An empty one is kept as an empty object, KEY/.
package s3

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"pigpipe/lib/base/secret"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/remote"
)

// Register gives s3:// and gs:// their clients.
func Register() {
	files.Register("s3", func() (files.System, error) { return new(system), nil })
	files.Register("gs", func() (files.System, error) { return &system{isGoogle: true}, nil })
}

var _ interface {
	files.System
	files.ObjectStore
	files.Versioned
} = (*system)(nil)

type system struct {
	isGoogle bool

	mu      sync.Mutex
	clients map[settings]*client
	// regions has those of the buckets that are not in the client's.
	regions sync.Map

	// infos, listings and bucketClients are by path, by path and prefix, and by bucket.
	infos         remote.Cache[*files.Info]
	listings      remote.Cache[[]listed]
	bucketClients remote.Cache[*client]
}

// object is a path that has been taken apart.
type object struct {
	system *system
	client *client
	// path has no closing slash, and key is empty for the bucket itself.
	path, bucket, key string
}

func (s *system) locate(op, path string) (o object, err error) {
	root, rest := files.Split(path)
	if hasDots(rest) { // the user's, since a listing refuses such keys
		rest = filepath.Clean(rest)
	}
	rest = strings.TrimRight(rest, "/")
	o = object{system: s, path: root + rest, bucket: files.Host(path), key: strings.TrimPrefix(rest, "/")}
	switch {
	case o.bucket == "":
		err = errors.New("it names no bucket")
	case strings.ContainsAny(o.bucket, ":@"):
		o.path, err = secret.Redact(path), files.ErrKeysInPath
	default:
		o.client, err = s.clientOf(o.bucket)
	}
	if err != nil {
		return o, &fs.PathError{Op: op, Path: o.path, Err: err}
	}
	return o, nil
}

func hasDots(key string) bool {
	return slices.ContainsFunc(strings.Split(key, "/"), func(name string) bool { return name == "." || name == ".." })
}

func (s *system) clientOf(bucket string) (*client, error) {
	if known, found := s.bucketClients.Get(bucket); found {
		return known, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	given := s.settingsOf(bucket)
	if s.clients[given] == nil {
		c, err := newClient(given, s.isGoogle)
		if err != nil {
			return nil, err
		}
		if s.clients == nil {
			s.clients = map[settings]*client{}
		}
		s.clients[given] = c
	}
	s.bucketClients.Put(bucket, s.clients[given])
	return s.clients[given], nil
}

// prefix returns what the keys in the folder start with.
func (o object) prefix() string {
	if o.key == "" {
		return ""
	}
	return o.key + "/"
}

// below returns the object whose key is the folder's prefix and then rest.
func (o object) below(rest string) object {
	o.path, o.key = o.path+"/"+rest, o.prefix()+rest
	return o
}

// call makes one of the SDK's requests in the bucket's region, which the server names if we have the wrong one.
func call[In, Out any](ctx context.Context, o object, request func(context.Context, In, ...func(*s3.Options)) (Out, error), input func() In) (Out, error) {
	region := o.client.Options().Region
	if known, found := o.system.regions.Load(o.bucket); found {
		region = known.(string)
	}
	inRegion := func(options *s3.Options) { options.Region = region }
	output, err := request(ctx, input(), inRegion)
	actual := headerOf(err).Get("X-Amz-Bucket-Region")
	if actual == "" || actual == region {
		return output, err
	}
	region = actual
	o.system.regions.Store(o.bucket, region)
	return request(ctx, input(), inRegion)
}

func (s *system) Stat(path string) (fs.FileInfo, error) {
	o, err := s.locate("stat", path)
	if err != nil {
		return nil, err
	}
	info, err := o.stat()
	if err != nil {
		return nil, o.failure("stat", err)
	}
	return info, nil
}

func (o object) stat() (*files.Info, error) {
	if known, found := o.system.infos.Get(o.path); found {
		return known, nil
	}
	info, err := o.lookUp()
	if err == nil {
		o.system.infos.Put(o.path, info)
	}
	return info, err
}

func (o object) lookUp() (*files.Info, error) {
	if o.key == "" {
		_, err := o.hasChildren()
		return folderInfo(o.bucket), err
	}
	head, headErr := o.head()
	var file *files.Info
	if headErr == nil {
		file = fileInfo(filepath.Base(o.key), head.ContentLength, head.LastModified, head.ETag)
	}
	// An empty object may stand for a folder, and so may a missing one. The reply to HEAD has no body, so a listing also tells more.
	if headErr == nil && file.Bytes > 0 || headErr != nil && statusOf(headErr)/100 != 4 {
		return file, headErr
	}
	isFolder, listErr := o.hasChildren()
	switch {
	case isFolder:
		return folderInfo(filepath.Base(o.key)), nil
	case listErr == nil || statusOf(listErr) == http.StatusForbidden && statusOf(headErr) != http.StatusForbidden:
		return file, headErr
	}
	return nil, listErr
}

func (o object) head() (*s3.HeadObjectOutput, error) {
	return call(context.Background(), o, o.client.HeadObject, func() *s3.HeadObjectInput {
		return &s3.HeadObjectInput{Bucket: &o.bucket, Key: &o.key}
	})
}

func (s *system) Open(path string, offset int64) (io.ReadCloser, error) {
	o, err := s.locate("open", path)
	if err != nil {
		return nil, err
	}
	info, err := o.stat()
	if err == nil && info.IsDir() {
		err = syscall.EISDIR
	}
	if err != nil {
		return nil, o.failure("open", err)
	}
	return remote.NewObject(o.path, info, offset, o.ranges(info)), nil
}

func (s *system) OpenVersion(path string, info *files.Info) (files.Object, error) {
	o, err := s.locate("open", path)
	if err != nil {
		return nil, err
	}
	return remote.NewObject(o.path, info, 0, o.ranges(info)), nil
}

// ranges returns the getter of one version of the object.
func (o object) ranges(info *files.Info) remote.Getter {
	return func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
		reply, err := call(ctx, o, o.client.GetObject, func() *s3.GetObjectInput {
			input := &s3.GetObjectInput{Bucket: &o.bucket, Key: &o.key, Range: aws.String(remote.Range(offset, length))}
			if info.Version != "" {
				input.IfMatch = &info.Version
			}
			return input
		})
		switch statusOf(err) {
		case http.StatusPreconditionFailed, http.StatusRequestedRangeNotSatisfiable, http.StatusNotFound:
			return nil, files.ErrChanged
		}
		if err != nil {
			return nil, o.explain(err)
		}
		err = remote.CheckRange(aws.ToString(reply.ContentRange), aws.ToInt64(reply.ContentLength), offset, info.Bytes)
		if reply.ETag != nil && info.Version != "" && versionOf(reply.ETag) != info.Version { // a server may ignore If-Match
			err = files.ErrChanged
		}
		if err != nil {
			_ = reply.Body.Close() // it was not even read
			return nil, err
		}
		return reply.Body, nil
	}
}

func (s *system) Append(path string, _ fs.FileMode) (io.WriteCloser, error) {
	return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("an object can't be appended to")}
}
