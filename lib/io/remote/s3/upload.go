package s3

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/semaphore"

	"pigpipe/lib/io/files"
)

// markName is that of the metadata by which we know our own object, when the reply to its commit was lost.
const markName = "pigpipe-upload"

var (
	// sendSlots bounds the parts that are on their way, of all uploads.
	sendSlots = sync.OnceValue(func() *semaphore.Weighted {
		return semaphore.NewWeighted(min(max(files.TransferBudget()/memoryBytes, 1), files.Requests))
	})
	// pausedBytes counts the memory of the uploads that are paused.
	pausedBytes atomic.Int64
)

// upload is one PUT at the commit if the object fits a part, and else a multipart upload.
type upload struct {
	object
	mark string
	// ctx ends, with the cause, when a part fails or the upload is aborted.
	ctx     context.Context
	stop    context.CancelCauseFunc
	sending sync.WaitGroup

	mu      sync.Mutex
	pending part
	paused  int64 // this upload's share of pausedBytes
	id      *string
	parts   []*types.CompletedPart
}

func (s *system) NewUpload(path string) (files.Upload, error) {
	o, err := s.locate("open", path)
	if err != nil {
		return nil, err
	}
	if o.key == "" || path[len(path)-1] == '/' {
		return nil, &fs.PathError{Op: "open", Path: path, Err: syscall.EISDIR}
	}
	return newUpload(o), nil
}

func newUpload(o object) *upload {
	u := &upload{object: o, mark: rand.Text()}
	u.ctx, u.stop = context.WithCancelCause(context.Background())
	return u
}

// locked runs a step, unless an earlier one has failed. A failure ends the upload, so that nothing partial can be committed.
func (u *upload) locked(step func() error) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	pausedBytes.Add(-u.paused)
	u.paused = 0
	if u.ctx.Err() == nil {
		if err := step(); err != nil {
			u.stop(err)
		}
	}
	return u.failure("write", context.Cause(u.ctx))
}

func (u *upload) Write(data []byte) (written int, _ error) {
	err := u.locked(func() error {
		for written < len(data) {
			room := partBytes(len(u.parts)+1) - u.pending.size()
			if room == 0 {
				if err := u.sendPart(); err != nil {
					return err
				}
				continue
			}
			n, err := u.pending.add(data[written:][:min(int64(len(data)-written), room)])
			if err != nil {
				return err
			}
			written += n
		}
		return nil
	})
	return written, err
}

func (u *upload) Pause() error {
	return u.locked(func() error {
		held := int64(cap(u.pending.memory))
		if held > 0 && pausedBytes.Load()+held > files.TransferBudget() {
			return u.pending.spill()
		}
		u.paused = held
		pausedBytes.Add(held)
		return nil
	})
}

// sendPart starts the pending part on its way.
func (u *upload) sendPart() error {
	if len(u.parts) == mostParts {
		return errors.New("it is too large for one object")
	}
	if err := u.begin(); err != nil {
		return err
	}
	if err := sendSlots().Acquire(u.ctx, 1); err != nil {
		return err
	}
	p, sent := u.pending, &types.CompletedPart{PartNumber: aws.Int32(int32(len(u.parts) + 1))}
	u.pending, u.parts = part{}, append(u.parts, sent)
	u.sending.Go(func() {
		defer sendSlots().Release(1)
		defer p.release()
		err := p.with(func(body func() io.Reader) error {
			reply, err := call(u.ctx, u.object, u.client.UploadPart, func() *s3.UploadPartInput {
				return &s3.UploadPartInput{Bucket: &u.bucket, Key: &u.key, UploadId: u.id, PartNumber: sent.PartNumber, Body: body()}
			})
			if err == nil {
				sent.ETag = reply.ETag
			}
			return err
		})
		if err != nil {
			u.stop(err)
		}
	})
	return nil
}

// begin can't be cancelled, since Abort needs the id that it gets.
func (u *upload) begin() error {
	if u.id != nil {
		return nil
	}
	reply, err := call(context.Background(), u.object, u.client.CreateMultipartUpload, func() *s3.CreateMultipartUploadInput {
		return &s3.CreateMultipartUploadInput{
			Bucket: &u.bucket, Key: &u.key, Metadata: map[string]string{markName: u.mark},
			ServerSideEncryption: u.client.encryption, SSEKMSKeyId: u.client.encryptionKey,
		}
	})
	if err != nil {
		return err
	}
	if aws.ToString(reply.UploadId) == "" {
		return errors.New("the server gave the upload no id")
	}
	u.id = reply.UploadId
	return nil
}

func (u *upload) Finish() error {
	return u.locked(func() (err error) {
		if u.id != nil && u.pending.size() > 0 {
			err = u.sendPart()
		}
		u.sending.Wait()
		return err
	})
}

func (u *upload) Commit(replace bool) error {
	if err := u.Finish(); err != nil {
		return err
	}
	return u.locked(func() error {
		defer files.Forget()
		defer u.pending.release()
		var condition *string
		if !replace && !u.system.isGoogle {
			condition = aws.String("*")
		}
		err := u.publish(condition)
		if condition != nil && statusOf(err) == http.StatusNotImplemented {
			err = u.publish(nil)
		}
		switch {
		case err == nil:
			u.id = nil
		case u.hasArrived():
			_ = u.abortOnServer() // a server may keep the upload after all
		case statusOf(err) == http.StatusPreconditionFailed || codeOf(err) == "ConditionalRequestConflict":
			return syscall.EEXIST
		default:
			return err
		}
		return nil
	})
}

func (u *upload) publish(ifNoneMatch *string) error {
	if u.id == nil {
		return u.pending.with(func(body func() io.Reader) error {
			_, err := call(u.ctx, u.object, u.client.PutObject, func() *s3.PutObjectInput {
				return &s3.PutObjectInput{
					Bucket: &u.bucket, Key: &u.key, Body: body(), IfNoneMatch: ifNoneMatch, Metadata: map[string]string{markName: u.mark},
					ServerSideEncryption: u.client.encryption, SSEKMSKeyId: u.client.encryptionKey,
				}
			})
			return err
		})
	}
	whole := new(types.CompletedMultipartUpload)
	for _, sent := range u.parts {
		whole.Parts = append(whole.Parts, *sent)
	}
	reply, err := call(u.ctx, u.object, u.client.CompleteMultipartUpload, func() *s3.CompleteMultipartUploadInput {
		return &s3.CompleteMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, UploadId: u.id, MultipartUpload: whole, IfNoneMatch: ifNoneMatch}
	})
	if err == nil && reply.ETag == nil && reply.Key == nil {
		return errors.New("the server did not confirm the upload")
	}
	return err
}

// hasArrived reports whether the object is ours, although its commit has failed. A retry fails so if the first attempt did succeed.
func (u *upload) hasArrived() bool {
	head, err := u.head()
	return err == nil && head.Metadata[markName] == u.mark
}

func (u *upload) Abort() error {
	u.stop(fs.ErrClosed)
	u.mu.Lock()
	defer u.mu.Unlock()
	u.sending.Wait()
	pausedBytes.Add(-u.paused)
	u.paused = 0
	u.pending.release()
	return u.failure("abort", u.abortOnServer())
}

func (u *upload) abortOnServer() error {
	id := u.id
	if id == nil {
		return nil
	}
	u.id = nil
	_, err := call(context.Background(), u.object, u.client.AbortMultipartUpload, func() *s3.AbortMultipartUploadInput {
		return &s3.AbortMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, UploadId: id}
	})
	if statusOf(err) == http.StatusNotFound {
		return nil
	}
	return err
}
