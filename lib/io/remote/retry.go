// Package remote is what the clients of S3 and the web share: time limits, retries, and reading an object by ranges.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"
)

const (
	defaultAttempts = 8
	// timeoutAttempts is lower, since each has already taken long.
	timeoutAttempts = 3
	firstPause      = 100 * time.Millisecond
	longestPause    = 2 * time.Minute
)

// Attempts returns how often a request is made before it fails.
func Attempts() int {
	n, err := strconv.Atoi(os.Getenv("PIG_REMOTE_ATTEMPTS"))
	if err != nil || n < 1 {
		return defaultAttempts
	}
	return n
}

// Pause returns how long to wait after a failed attempt, counted from 1, or false if it is no use trying again.
// The header is the response's, or nil.
func Pause(attempt int, err error, header http.Header) (time.Duration, bool) {
	if isTimeout(err) && attempt >= timeoutAttempts {
		return 0, false
	}
	pause := firstPause << min(attempt-1, 8)
	pause = max(pause/2+rand.N(pause/2), retryAfter(header.Get("Retry-After")))
	return pause, pause <= longestPause
}

// retryAfter reads a number of seconds or a date.
func retryAfter(text string) time.Duration {
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(text); err == nil {
		return time.Until(date)
	}
	return 0
}

// AwaitRetry waits for the next attempt, and reports whether there is to be one.
func AwaitRetry(ctx context.Context, attempt int, err error, header http.Header) bool {
	pause, retries := Pause(attempt, err, header)
	if !retries || attempt >= Attempts() {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// IsRetryable reports whether an HTTP status says that the same request may yet succeed.
func IsRetryable(status int) bool {
	isLasting := status == http.StatusNotImplemented || status == http.StatusHTTPVersionNotSupported
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError && !isLasting
}

func isTimeout(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout()
}

// errEndedEarly is not io.ErrUnexpectedEOF, which a decoder would take for damaged data.
var errEndedEarly = errors.New("the server's reply ended early")

// Cause returns what went wrong on the network, without the request's URL, which may hold credentials.
func Cause(err error) error {
	if isTimeout(err) {
		return fmt.Errorf("the server was silent for %v; PIG_REMOTE_TIMEOUT gives it more seconds", timeout())
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errEndedEarly
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return errors.New(err.Error()) // a socket's EPIPE must not pass for that of standard output
}
