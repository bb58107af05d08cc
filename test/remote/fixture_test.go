package remote

import (
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"pigpipe/lib/io/files"
	"pigpipe/test/built"
)

// fault may answer a request in the server's place, or change the server's answer. next is the server.
type fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

// fixture is a bucket of a test's own, behind a proxy, and a folder to run commands in.
type fixture struct {
	*testing.T
	bucket, folder, proxy string

	mu       sync.Mutex
	fault    fault
	requests []string // each as "METHOD PATH?QUERY"
}

var buckets atomic.Int32

func newFixture(t *testing.T) *fixture {
	built.Use(t)
	t.Parallel()
	f := &fixture{T: t, bucket: fmt.Sprint("bucket-", buckets.Add(1)), folder: t.TempDir()}
	_, err := direct.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &f.bucket})
	f.check(err)
	target, err := url.Parse(endpoint)
	f.check(err)
	server := httputil.NewSingleHostReverseProxy(target)
	server.ErrorLog = log.New(io.Discard, "", 0)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		fault := f.fault
		f.requests = append(f.requests, r.Method+" "+r.URL.RequestURI())
		f.mu.Unlock()
		if fault == nil {
			server.ServeHTTP(w, r)
		} else {
			fault(w, r, server)
		}
	}))
	t.Cleanup(proxy.Close)
	f.proxy = proxy.URL
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// inject sets the fault for later requests, and forgets the earlier ones.
func (f *fixture) inject(fault fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.fault, f.requests = fault, nil
}

// injectOn applies a fault to the first so many requests of a method whose URL holds a text.
func (f *fixture) injectOn(method, text string, times int32, fault fault) {
	var seen atomic.Int32
	f.inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == method && strings.Contains(r.URL.RequestURI(), text) && seen.Add(1) <= times {
			fault(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

const always = 1 << 30

func refusing(status int, code string) fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = io.Copy(io.Discard, r.Body)
		refuse(w, status, code)
	}
}

func replay(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}

// cutting sends only half of the server's body.
func cutting(w http.ResponseWriter, r *http.Request, next http.Handler) {
	whole := httptest.NewRecorder()
	next.ServeHTTP(whole, r)
	whole.Body.Truncate(whole.Body.Len() / 2)
	replay(w, whole)
	w.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

// sent returns the requests since the last inject that start with prefix.
func (f *fixture) sent(prefix string) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.requests), func(r string) bool { return !strings.HasPrefix(r, prefix) })
}

// command returns bash, with $B for the bucket and $WEB for the proxy. It inherits no setting that could lead to another host.
func (f *fixture) command(script string) *exec.Cmd {
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", script)
	cmd.Dir = f.folder
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + f.folder, "TMPDIR=" + f.folder, "B=" + f.bucket, "WEB=" + f.proxy,
		"AWS_ENDPOINT_URL=" + f.proxy, "AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=" + secretKey,
		"PIG_REMOTE_ATTEMPTS=3",
	}
	return cmd
}

func (f *fixture) run(script string) (stdout, stderr string, err error) {
	f.Helper()
	var out, said strings.Builder
	cmd := f.command(script)
	cmd.Stdout, cmd.Stderr = &out, &said
	err = cmd.Run()
	for _, secret := range []string{accessKey, secretKey, "SECRET"} {
		if strings.Contains(out.String()+strings.ReplaceAll(said.String(), "AWS_SECRET_", ""), secret) {
			f.Errorf("%s\nshows a credential:\n%.2000s%s", script, &out, &said)
		}
	}
	return out.String(), said.String(), err
}

// expect runs a script that must succeed and print want.
func (f *fixture) expect(script, want string) {
	f.Helper()
	got, said, err := f.run(script)
	if err != nil || got != strings.NewReplacer("$B", f.bucket, "$WEB", f.proxy).Replace(want) {
		f.Errorf("%s\nprinted %.300q and %q (%v), want %.300q", script, got, said, err, want)
	}
}

// expectFailure runs a script that must fail, and say so in one message that holds want.
func (f *fixture) expectFailure(script, want string) {
	f.Helper()
	_, said, err := f.run(script)
	if err == nil || !strings.Contains(said, want) || strings.Count(said, "\n")-strings.Count(said, "\n  ") != 1 {
		f.Errorf("%s\nsaid %q (%v), want a failure with %q", script, said, err, want)
	}
}

func (f *fixture) put(key, content string) {
	f.Helper()
	_, err := direct.PutObject(f.Context(), &s3.PutObjectInput{Bucket: &f.bucket, Key: &key, Body: strings.NewReader(content)}, plainBodies)
	if err != nil {
		f.Error(err)
	}
}

func plainBodies(o *s3.Options) {
	o.RequestChecksumCalculation, o.ResponseChecksumValidation = aws.RequestChecksumCalculationWhenRequired, aws.ResponseChecksumValidationWhenRequired
}

func (f *fixture) putAll(keys []string, content func(key string) string) {
	f.check(files.SideBySide(keys, func(key string) error { f.put(key, content(key)); return nil }))
}

func (f *fixture) expectObject(key, want string) {
	f.Helper()
	reply, err := direct.GetObject(f.Context(), &s3.GetObjectInput{Bucket: &f.bucket, Key: &key}, plainBodies)
	f.check(err)
	got, err := io.ReadAll(reply.Body)
	f.check(err)
	if string(got) != want {
		f.Errorf("%s has %d bytes, %.100q, want %d, %.100q", key, len(got), got, len(want), want)
	}
}

// expectKeys checks all the bucket's objects, that it has no open upload, and that no temporary file is left.
func (f *fixture) expectKeys(want ...string) {
	f.Helper()
	page, err := direct.ListObjectsV2(f.Context(), &s3.ListObjectsV2Input{Bucket: &f.bucket})
	f.check(err)
	var got []string
	for _, item := range page.Contents {
		got = append(got, *item.Key)
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		f.Errorf("the bucket has %q, want %q", got, want)
	}
	open, err := direct.ListMultipartUploads(f.Context(), &s3.ListMultipartUploadsInput{Bucket: &f.bucket})
	if err == nil && len(open.Uploads) > 0 { // gofakes3 fails if there has never been one
		f.Errorf("an upload of %s is open", *open.Uploads[0].Key)
	}
	entries, _ := os.ReadDir(f.folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "pig") {
			f.Errorf("%s is left", entry.Name())
		}
	}
}

// rows returns at least so many bytes of numbered rows, and also writes them to a local file.
func (f *fixture) rows(name string, size int) string {
	var text []byte
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, "%d\t%0200d\n", i, i)
	}
	f.check(os.WriteFile(f.folder+"/"+name, text, 0o666))
	return string(text)
}
