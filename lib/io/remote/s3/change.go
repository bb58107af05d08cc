package s3

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"pigpipe/lib/io/files"
)

const (
	mostKeysPerDelete = 1000
	largestCopy       = 5 << 30
)

// MkdirAll marks only the last folder, which makes its parents exist too.
func (s *system) MkdirAll(path string, _ fs.FileMode) error {
	o, err := s.locate("mkdir", path)
	if err != nil {
		return err
	}
	info, err := o.stat()
	switch {
	case err == nil && !info.IsDir():
		err = syscall.ENOTDIR
	case errors.Is(o.explain(err), fs.ErrNotExist):
		err = newUpload(o.below("")).Commit(true)
	}
	return o.failure("mkdir", err)
}

// member is an object that a file or a folder consists of.
type member struct {
	object
	size int64
}

// members returns the object itself, or all those below the folder, as they are now.
func (o object) members() ([]member, error) {
	if o.key == "" {
		return nil, errors.New("that is a whole bucket")
	}
	files.Forget()
	info, err := o.stat()
	if err != nil {
		return nil, o.explain(err)
	}
	if !info.IsDir() {
		return []member{{o, info.Bytes}}, nil
	}
	all, err := o.list("", "")
	var found []member
	for _, l := range all {
		if hasDots(l.rest) {
			return nil, o.below(l.rest).failure("list", errOddKey)
		}
		found = append(found, member{o.below(l.rest), l.info.Bytes})
	}
	return found, err
}

func (s *system) RemoveAll(path string) error {
	o, err := s.locate("remove", path)
	if err != nil {
		return err
	}
	members, err := o.members()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = remove(members)
	}
	return o.failure("remove", err)
}

// remove deletes objects of one bucket. _SUCCESS goes first, so that no folder looks whole when it is not.
func remove(members []member) error {
	defer files.Forget()
	var marks, data, folders []member
	for _, m := range members {
		switch {
		case strings.HasSuffix(m.key, "/"+files.SuccessName):
			marks = append(marks, m)
		case strings.HasSuffix(m.key, "/"):
			folders = append(folders, m)
		default:
			data = append(data, m)
		}
	}
	slices.Reverse(folders) // some servers remove only an empty one
	for _, group := range [][]member{marks, data, folders} {
		for batch := range slices.Chunk(group, mostKeysPerDelete) {
			if len(batch) > 1 && removeAtOnce(batch) {
				continue
			}
			if err := files.SideBySide(batch, member.remove); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeAtOnce reports whether one request has removed them all. Not every server has that request, or takes its checksum.
func removeAtOnce(batch []member) bool {
	o, request := batch[0].object, &types.Delete{Quiet: aws.Bool(true)}
	for _, m := range batch {
		if strings.ContainsFunc(m.key, func(c rune) bool { return c < ' ' || c >= '\uFFFD' }) {
			return false // XML would make another key of it
		}
		request.Objects = append(request.Objects, types.ObjectIdentifier{Key: &m.key})
	}
	reply, err := call(context.Background(), o, o.client.DeleteObjects, func() *s3.DeleteObjectsInput {
		return &s3.DeleteObjectsInput{Bucket: &o.bucket, Delete: request}
	})
	return err == nil && len(reply.Errors) == 0
}

func (s *system) Remove(path string) error {
	o, err := s.locate("remove", path)
	if err != nil {
		return err
	}
	defer files.Forget()
	return o.remove()
}

func (o object) remove() error {
	_, err := call(context.Background(), o, o.client.DeleteObject, func() *s3.DeleteObjectInput {
		return &s3.DeleteObjectInput{Bucket: &o.bucket, Key: &o.key}
	})
	if codeOf(err) == "NoSuchKey" {
		return nil
	}
	return o.failure("remove", err)
}

// Rename has the server copy every object, and only then removes the old ones. What it can't copy fails with EXDEV.
func (s *system) Rename(from, to string) error {
	source, err := s.locate("rename", from)
	if err != nil {
		return err
	}
	target, err := s.locate("rename", to)
	if err != nil {
		return err
	}
	members, err := source.members()
	if err != nil {
		return source.failure("rename", err)
	}
	if source.client != target.client || slices.ContainsFunc(members, func(m member) bool { return m.size > largestCopy }) {
		return source.failure("rename", syscall.EXDEV)
	}
	if source.bucket == target.bucket && source.key == target.key {
		return nil
	}
	isFile := len(members) == 1 && members[0].key == source.key
	if err := target.checkVacant(isFile); err != nil {
		return target.failure("rename", err)
	}
	if err := copyMembers(members, source, target); err != nil {
		if !isFile {
			_ = s.RemoveAll(to) // it held nothing before, and the first failure is the one to report
		}
		return err
	}
	return remove(members)
}

// checkVacant allows a file to replace a file, and a folder an empty folder.
func (o object) checkVacant(forFile bool) error {
	members, err := o.members()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || len(members) == 0:
		return err
	case forFile && members[0].key != o.key:
		return syscall.EISDIR
	case !forFile && members[0].key == o.key:
		return syscall.ENOTDIR
	case !forFile && (len(members) > 1 || members[0].key != o.prefix()):
		return syscall.ENOTEMPTY
	}
	return nil
}

// copyMembers copies _SUCCESS last.
func copyMembers(members []member, source, target object) error {
	defer files.Forget()
	for _, copiesMarks := range []bool{false, true} {
		err := files.SideBySide(members, func(m member) error {
			if strings.HasSuffix(m.key, "/"+files.SuccessName) != copiesMarks {
				return nil
			}
			to := target
			if m.key != source.key {
				to = target.below(strings.TrimPrefix(m.key, source.prefix()))
			}
			if m.size == 0 {
				return newUpload(to).Commit(true) // some servers copy no folder's marker
			}
			return m.copyTo(to)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (o object) copyTo(to object) error {
	source := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(o.bucket + "/" + o.key))
	_, err := call(context.Background(), to, to.client.CopyObject, func() *s3.CopyObjectInput {
		return &s3.CopyObjectInput{
			Bucket: &to.bucket, Key: &to.key, CopySource: &source,
			ServerSideEncryption: to.client.encryption, SSEKMSKeyId: to.client.encryptionKey,
		}
	})
	return o.failure("copy", err)
}
