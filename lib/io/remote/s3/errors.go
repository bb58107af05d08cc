package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"syscall"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"pigpipe/lib/io/remote"
)

func replyOf(err error) *http.Response {
	if failure, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failure.Response != nil && failure.Response.Response != nil {
		return failure.Response.Response
	}
	return new(http.Response)
}

func statusOf(err error) int         { return replyOf(err).StatusCode }
func headerOf(err error) http.Header { return replyOf(err).Header }

func codeOf(err error) string {
	if failure, ok := errors.AsType[smithy.APIError](err); ok {
		return failure.ErrorCode()
	}
	return ""
}

// isCutShort reports whether a reply of success could not be read to its end.
func isCutShort(err error) bool {
	_, isUnreadable := errors.AsType[*smithy.DeserializationError](err)
	return isUnreadable && statusOf(err) == http.StatusOK
}

// failure returns the *fs.PathError for an error, or nil.
func (o object) failure(op string, err error) error {
	if _, isDone := errors.AsType[*fs.PathError](err); isDone || err == nil {
		return err
	}
	return &fs.PathError{Op: op, Path: o.path, Err: o.explain(err)}
}

// explain puts an error of the SDK into a few words, with no credential in them.
func (o object) explain(err error) error {
	if _, isTheSDKs := errors.AsType[*smithy.OperationError](err); !isTheSDKs {
		return err
	}
	answer, isAnswer := errors.AsType[smithy.APIError](err)
	switch {
	case isCutShort(err):
		return errors.New("the server's reply ended early, or is not S3's")
	case !isAnswer:
		return remote.Cause(withoutProcessOutput(err))
	case answer.ErrorCode() == "NoSuchBucket":
		return fmt.Errorf("there is no bucket %s", o.bucket)
	case answer.ErrorCode() == "NoSuchKey" || answer.ErrorCode() == "NotFound":
		return syscall.ENOENT
	}
	text := fmt.Sprintf("the server answered %d %s", statusOf(err), answer.ErrorCode())
	message := answer.ErrorMessage()
	if message != "" && strings.ReplaceAll(message, " ", "") != answer.ErrorCode() {
		text += ": " + message
	}
	if o.client.isAnonymous && statusOf(err) == http.StatusForbidden {
		text += " (no credentials were found or asked for, so the request was not signed)"
	}
	return refusal{o.client.withoutKeys(text), statusOf(err)}
}

// withoutKeys takes our credentials out of a server's words.
func (c *client) withoutKeys(text string) string {
	if c.isAnonymous {
		return text
	}
	const shortestKey = 8 // a shorter one is a dummy, and may be part of any word
	keys, _ := c.Options().Credentials.Retrieve(context.Background())
	for _, key := range []string{keys.SessionToken, keys.SecretAccessKey, keys.AccessKeyID} {
		if len(key) >= shortestKey {
			text = strings.ReplaceAll(text, key, "***")
		}
	}
	return text
}

// refusal is an error that the server has sent.
type refusal struct {
	text   string
	status int
}

func (r refusal) Error() string { return r.text }

func (r refusal) Is(target error) bool {
	return target == fs.ErrPermission && r.status == http.StatusForbidden
}
