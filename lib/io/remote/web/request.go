package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strings"

	"pigpipe/lib/io/files"
	"pigpipe/lib/io/remote"
)

const mostRedirects = 10

var (
	errNoSuchRange      = errors.New("the server has no such range of it")
	errTooManyRedirects = errors.New("the server redirects without end")
	errDowngrade        = errors.New("the server redirects from https to http, which is not followed")
	errBadRedirect      = errors.New("the server redirects to something that is no web URL")
)

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	next.Header.Del("Referer") // it would show our query to another server
	switch {
	case len(earlier) > mostRedirects:
		return errTooManyRedirects
	case next.URL.Scheme != "https" && next.URL.Scheme != "http":
		return errBadRedirect
	case next.URL.Scheme == "http" && earlier[len(earlier)-1].URL.Scheme == "https":
		return errDowngrade
	}
	return nil
}

// get returns a successful reply, after as many attempts as it takes and may.
func (s *system) get(ctx context.Context, path string, header http.Header) (*http.Response, error) {
	url, err := files.Reveal(path)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.ReplaceAll(url, " ", "%20"), nil)
	if err != nil || request.URL.Host == "" {
		return nil, errors.New("it is not a valid URL") // the parser's error would quote it
	}
	request.Header = header
	request.Header.Set("User-Agent", "pigpipe")
	request.Header.Set("Accept-Encoding", "identity")
	for attempt := 1; ; attempt++ {
		reply, err := s.client.Do(request)
		if err != nil {
			// The client's error for a Location that it can't parse quotes it.
			if strings.Contains(err.Error(), "failed to parse Location header") {
				return nil, errBadRedirect
			}
			if isLasting(err) || !remote.AwaitRetry(ctx, attempt, err, nil) {
				return nil, remote.Cause(err)
			}
			continue
		}
		if reply.StatusCode/100 == 2 && reply.StatusCode != http.StatusAccepted {
			return reply, nil
		}
		discard(reply)
		if !remote.IsRetryable(reply.StatusCode) || !remote.AwaitRetry(ctx, attempt, nil, reply.Header) {
			return nil, failureOf(reply.StatusCode)
		}
	}
}

// isLasting reports whether a request that got no reply would get none again.
func isLasting(err error) bool {
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	lookUp, isLookUp := errors.AsType[*net.DNSError](err)
	return isUntrusted || isLookUp && lookUp.IsNotFound || errors.Is(err, http.ErrSchemeMismatch) ||
		errors.Is(err, errTooManyRedirects) || errors.Is(err, errDowngrade) || errors.Is(err, errBadRedirect)
}

func failureOf(status int) error {
	switch status {
	case http.StatusPreconditionFailed:
		return files.ErrChanged
	case http.StatusRequestedRangeNotSatisfiable:
		return errNoSuchRange
	}
	return statusError(status)
}

// statusError leaves out the server's own words, which may repeat the URL.
type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(e), http.StatusText(int(e)))
}

func (e statusError) Is(target error) bool {
	return target == fs.ErrNotExist && (e == http.StatusNotFound || e == http.StatusGone)
}

func discard(reply *http.Response) { _ = reply.Body.Close() } // it was only read
