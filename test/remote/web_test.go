package remote

import (
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// serve makes the proxy a web server.
func (f *fixture) serve(handle http.HandlerFunc) {
	f.inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) { handle(w, r) })
}

func withRanges(content, version string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", version)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	}
}

func withoutLength(content string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.(http.Flusher).Flush()
		_, _ = io.WriteString(w, content)
	}
}

func gzipped(content string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		_, _ = io.WriteString(packed, content)
		_ = packed.Close()
	}
}

func TestKindsOfWebServer(t *testing.T) {
	f := newFixture(t)
	content := f.rows("x.tsv", 2<<20)
	for name, server := range map[string]http.HandlerFunc{
		"ranges": withRanges(content, `"1"`), "weak": withRanges(content, `W/"1"`), "chunked": withoutLength(content), "gzip": gzipped(content),
		"dated": func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader(content))
		},
	} {
		f.serve(server)
		f.expect(`pigunion $WEB/`+name+` | cmp - x.tsv`, "")
		if n := len(f.sent("")); (name == "chunked" || name == "gzip") && n != 1 {
			t.Errorf("%s: a stream was asked for %d times", name, n)
		}
		f.inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) { cutting(w, r, server) })
		f.expectFailure(`pigdistinct $WEB/`+name, "cannot read http://")
	}
	f.serve(gzipped("1\n"))
	f.expect(`pigunion $WEB/x.tsv.gz`, "1\n")
	f.serve(withRanges("", `"1"`))
	f.expect(`pigunion $WEB/empty`, "")
}

func TestHTTPS(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("macOS takes no certificates from SSL_CERT_FILE")
	}
	f := newFixture(t)
	content := f.rows("x.tsv", 2<<20)
	target, err := url.Parse(endpoint)
	f.check(err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/x.tsv":
			withRanges(content, `"1"`)(w, r)
		case "/down":
			http.Redirect(w, r, f.proxy+"/x.tsv", http.StatusFound)
		default:
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	f.check(os.WriteFile(f.folder+"/ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o666))

	untrusted := "export AWS_ENDPOINT_URL=" + server.URL + " WEB=" + server.URL + "; "
	trusted := untrusted + "export SSL_CERT_FILE=$PWD/ca.pem; "
	f.expect(trusted+`pigunion $WEB/x.tsv | cmp - x.tsv`, "")
	f.expect(trusted+`pigunion x.tsv -o s3://$B/x.tsv; pigunion s3://$B/x.tsv | cmp - x.tsv`, "")
	f.expectObject("x.tsv", content)
	f.expect(untrusted+`AWS_CA_BUNDLE=ca.pem pigunion s3://$B/x.tsv | cmp - x.tsv`, "")
	f.expectFailure(untrusted+`pigunion "$WEB/x.tsv?sig=SECRET"`, "certificate")
	f.expectFailure(untrusted+`pigunion s3://$B/x.tsv`, "certificate")
	f.expectFailure(trusted+`pigunion $WEB/down`, "from https to http")
	if asked := f.sent(""); len(asked) > 0 {
		t.Errorf("%q were asked for with no TLS", asked)
	}
}

func TestURLIsTakenAsWritten(t *testing.T) {
	f := newFixture(t)
	f.serve(withRanges("a,b\n1,2\n", `"1"`))
	const path = "/x//*/_t.csv?cols=a,b&q={1}"
	f.expect(`pigforeach b "$WEB`+path+`" --to jsonl; pig -e "a = LOAD '$WEB`+path+`'; DUMP a;"`, "{\"b\":2}\n(a,b)\n(1,2)\n")
	for _, request := range f.sent("") {
		if request != "GET "+path {
			t.Errorf("%s was asked for", request)
		}
	}
	f.inject(nil)
	f.expect(`echo $WEB/x >urls; pigunion urls; echo http: | pigsplit --by '$0' '{}/x'; cat http:/x`, "$WEB/x\nhttp:\n")
	f.expectFailure(`pigunion urls -o $WEB/x`, "can only be read")
	f.expectFailure(`pig -e "a = LOAD 'urls'; STORE a INTO '$WEB/x';"`, "can only be read")
	if asked := f.sent(""); len(asked) > 0 {
		t.Errorf("%q were asked for", asked)
	}
}

func TestWebFailures(t *testing.T) {
	f := newFixture(t)
	var requests atomic.Int32
	content := f.rows("x.tsv", 2<<20)
	f.serve(func(w http.ResponseWriter, r *http.Request) {
		n := requests.Add(1)
		switch {
		case r.URL.Path == "/busy" && n < 3:
			w.WriteHeader(http.StatusTooManyRequests)
		case r.URL.Path == "/busy":
			http.Redirect(w, r, "/there", http.StatusFound)
		case r.URL.Path == "/there" && r.Referer() == "":
			_, _ = io.WriteString(w, "1\n")
		case r.URL.Path == "/loop":
			http.Redirect(w, r, "/loop?sig=SECRET", http.StatusFound)
		case r.URL.Path == "/local":
			http.Redirect(w, r, "file:///x.tsv", http.StatusFound)
		case r.URL.Path == "/changes":
			withRanges(content, fmt.Sprintf(`"%d"`, n))(w, r)
		case r.URL.Path == "/counts":
			withoutLength(fmt.Sprintln(n))(w, r)
		default:
			http.NotFound(w, r)
		}
	})
	f.expect(`pigunion "$WEB/busy?sig=SECRET"`, "1\n")
	f.expectFailure(`pigunion $WEB/loop`, "redirects without end")
	f.expectFailure(`pigunion $WEB/local`, "no web URL")
	f.expectFailure(`pigdistinct $WEB/changes`, "changed on the server")
	f.expectFailure(`pigunion "$WEB/missing?sig=SECRET"`, "missing?***: the server answered 404 Not Found")
	f.expect(`pig -e "a = LOAD '$WEB/counts'; DUMP a; b = DISTINCT a; DUMP b;" | uniq -c | awk '{print $1}'`, "2\n")
}

func TestURLCredentialsStayHidden(t *testing.T) {
	f := newFixture(t)
	f.serve(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "SECRET" || r.FormValue("X-Amz-Signature") != "SECRET" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		withRanges("n\n"+r.FormValue("n")+"\n", `"1"`)(w, r)
	})
	const url = `U="http://me:SECRET@${WEB#*//}/t.csv?X-Amz-Signature=SECRET&n"; `
	host := strings.TrimPrefix(f.proxy, "http://")
	f.expect(url+`pigforeach 'n, $FILENAME AS f' "$U=1" "$U=2" --to csv`, "n,f\n1,http://***@"+host+"/t.csv?***\n2,http://***2@"+host+"/t.csv?***\n")
	f.expect(url+`pigforeach 'n + 1' "$U=x" --rejects r.csv >/dev/null; grep -c t.csv r.csv; ! grep SECRET r.csv`, "1\n")
	f.expectFailure(url+`pigfilter "$U=1" </dev/null`, "pigfilter: ")

	// The stages' command lines are those of the emitted script.
	const script = url + `echo "a = LOAD '$U=1,$U=2' USING pigload(); DUMP a; cp '$U=3' .; EXPLAIN a; EXPLAIN -dot a;" >s.pig; `
	f.expect(script+`pig s.pig >said; head -2 said; cat t.csv; pig --emit s.pig >s.sh; ! grep SECRET said s.sh`, "(1)\n(2)\nn\n3\n")
	f.expectFailure(`bash s.sh`, "set PIG_URL_")
	// A message shortens a long line.
	f.expectFailure(url+`echo "a = LOAD '$U=$(printf %0200d 0)SECRET' 'http://me:SECRET$(printf %099d 0)@host/';" | pig`, "pig: ")
}
