package remote

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestFoldersAndGlobs(t *testing.T) {
	f := newFixture(t)
	for _, key := range []string{"in/a.tsv", "in/a/z.tsv", "in/b c+d%41é.tsv", "in/_SUCCESS", "in/.hidden/x", "in2/x.tsv", "odd,name[1].tsv"} {
		f.put(key, key+"\n")
	}
	f.put("t/orders.csv", "sku,n\na,1\nb,2\n")
	f.put("t/empty.tsv", "")
	f.expect(`pigunion s3://$B/in`, "in/a/z.tsv\nin/a.tsv\nin/b c+d%41é.tsv\n")
	f.expect(`pigunion "s3a://$B/in*/[ax].tsv" "s3n://$B/{in/a,t/empty.tsv}" "gs://$B/odd,name[1].tsv"`, "in/a.tsv\nin2/x.tsv\nin/a/z.tsv\nodd,name[1].tsv\n")
	f.put("t/more.csv", "n,sku\n3,c\n")
	f.inject(nil)
	f.expect(`pigsort n "s3://$B/t/*.csv" --to csv -g sku; pigunion s3://$B/t/more.csv -o s3://$B/t.parquet; pigunion s3://$B/t.parquet --to csv`, "sku\na\nb\nc\nn,sku\n3,c\n")
	if gets := f.sent("GET /" + f.bucket + "/t/orders.csv"); len(gets) != 1 {
		t.Errorf("a small object took %q", gets)
	}
	f.expect(`pigforeach 'sku, $FILENAME AS f' --where 'n > 1' s3://$B/t/orders.csv --to csv`, "sku,f\nb,s3://$B/t/orders.csv\n")
	f.expect(`pig -e "a = LOAD 's3://$B/t/orders.csv' USING pigload(); b = FILTER a BY n == 1; DUMP b;"`, "(a,1)\n")
	f.expectFailure(`pigdistinct s3://$B/in/missing`, "input path does not exist: s3://")
	f.expectFailure(`pigdistinct s3://no-such-bucket/x`, "there is no bucket no-such-bucket")
	f.expectFailure(`pigdistinct s3://KEY:SECRET/MORE@$B/x`, "a path may not hold keys")
	f.expectFailure(`pig -e "a = LOAD 's3n://KEY:SECRET@$B/x'; DUMP a;"`, "a path may not hold keys")
}

func TestPagedListing(t *testing.T) {
	f := newFixture(t)
	const objects = 1100
	var keys []string
	for i := range objects {
		keys = append(keys, fmt.Sprintf("many/%04d.tsv", i))
	}
	f.putAll(keys, func(key string) string { return key + "\n" })
	want := strings.Join(keys, "\n") + "\n"
	f.injectOn("GET", "continuation-token", 1, refusing(http.StatusServiceUnavailable, "SlowDown"))
	f.expect(`pigunion s3://$B/many`, want)
	if n := len(f.sent("")); n > objects+10 {
		t.Errorf("%d requests for %d objects", n, objects)
	}
	f.injectOn("GET", "continuation-token", always, refusing(http.StatusInternalServerError, "InternalError"))
	f.expectFailure(`pigunion s3://$B/many`, "500 InternalError")
	if weed != "" {
		f.inject(nil)
		f.expect(`pig -e "mv s3://$B/many s3://$B/moved"; pigunion "s3://$B/mo*/*.tsv"; pig -e "rm s3://$B/moved"`, want)
		f.expectKeys()
	}
}

// together returns a fault that holds requests until n of them are waiting, and a function that says whether that happened.
func together(n int, counts func(*http.Request) bool) (fault, func() bool) {
	var mu sync.Mutex
	waiting, met := 0, make(chan struct{})
	hold := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if counts(r) {
			mu.Lock()
			waiting++
			if waiting == n {
				close(met)
			}
			mu.Unlock()
			select {
			case <-met:
			case <-time.After(20 * time.Second):
				refuse(w, http.StatusBadRequest, "CameAlone")
				return
			}
		}
		next.ServeHTTP(w, r)
	}
	return hold, func() bool { mu.Lock(); defer mu.Unlock(); return waiting >= n }
}

func TestRequestsRunSideBySide(t *testing.T) {
	f := newFixture(t)
	f.put("big.tsv", f.rows("big.tsv", 12<<20))
	hold, met := together(2, func(r *http.Request) bool {
		return r.Method == http.MethodGet && !strings.HasPrefix(r.Header.Get("Range"), "bytes=0-")
	})
	f.inject(hold)
	f.expect(`pigunion s3://$B/big.tsv | cmp - big.tsv`, "")
	if !met() {
		t.Error("no two ranges were asked for at once")
	}
	f.inject(nil)
	f.expect(`pig -e "fs -head s3://$B/big.tsv" | wc -c`, "1024\n")
	if gets := f.sent("GET"); len(gets) != 1 {
		t.Errorf("the start of an object took %q", gets)
	}
	f.putAll([]string{"small/1", "small/2", "small/3", "small/4"}, func(key string) string { return key[6:] + "\n" })
	hold, _ = together(4, func(r *http.Request) bool { return r.Header.Get("Range") != "" })
	f.inject(hold)
	f.expect(`pigunion s3://$B/small`, "1\n2\n3\n4\n")
}

func TestReadFailures(t *testing.T) {
	f := newFixture(t)
	content := f.rows("x.tsv", 3<<20)
	f.put("x.tsv", content)
	const read = `pigunion s3://$B/x.tsv | cmp - x.tsv`
	for _, passing := range []fault{refusing(503, "SlowDown"), refusing(500, "InternalError"), refusing(429, "Busy"), refusing(400, "RequestTimeout"), cutting} {
		f.injectOn("GET", "x.tsv", 2, passing)
		f.expect(read, "")
	}
	f.injectOn("GET", "x.tsv", always, cutting)
	f.expectFailure(`pigdistinct s3://$B/x.tsv`, "reply ended early")
	f.injectOn("GET", "x.tsv", always, refusing(403, "AccessDenied"))
	f.expectFailure(`pigdistinct s3://$B/x.tsv`, "403 AccessDenied: injected for ***")
	if n := len(f.sent("GET")); n != 1 {
		t.Errorf("a refusal was asked for %d times", n)
	}
	f.injectOn("GET", "x.tsv", always, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "3600")
		refuse(w, 503, "SlowDown")
	})
	f.expectFailure(`pigdistinct s3://$B/x.tsv`, "503 SlowDown")
	if n := len(f.sent("GET")); n != 1 {
		t.Errorf("a server that wants an hour's rest was asked %d times", n)
	}
	f.injectOn("HEAD", "x.tsv", always, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() })
	f.expectFailure(`PIG_REMOTE_TIMEOUT=0.1 pigdistinct s3://$B/x.tsv`, "silent for 100ms")

	f.injectOn("GET", "x.tsv", 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		first := httptest.NewRecorder()
		next.ServeHTTP(first, r)
		f.put("x.tsv", strings.ReplaceAll(content, "0", "1"))
		replay(w, first)
	})
	f.expectFailure(`pigdistinct s3://$B/x.tsv`, "changed on the server")
}

func TestOneLoadSeesOneVersion(t *testing.T) {
	f := newFixture(t)
	f.put("in/x", "old\n")
	const script = `pig -e "a = LOAD 's3://$B/in'; DUMP a; b = ORDER a BY \$0; DUMP b;"`
	putAfterFirstRead := func(key string) {
		f.injectOn("GET", "in/x", 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			first := httptest.NewRecorder()
			next.ServeHTTP(first, r)
			f.put(key, "new\n")
			replay(w, first)
		})
	}
	putAfterFirstRead("in/y")
	f.expect(script, "(old)\n(old)\n")
	putAfterFirstRead("in/x")
	f.expect(script, "(old)\n(new)\n(new)\n(old)\n")
	f.put("in/x", f.rows("x", 1<<20-1000)) // one request, but too large to be copied
	putAfterFirstRead("in/x")
	f.expectFailure(script, "changed on the server")
}

func TestListingLeadsNowhereElse(t *testing.T) {
	f := newFixture(t)
	f.put("private", "x\n")
	for key, want := range map[string]string{"in/../private": "in/../private: the key is no usable path", "private": "not in this folder"} {
		f.injectOn("GET", "list-type", always, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			_, _ = fmt.Fprintf(w, `<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>%s</Key><Size>2</Size></Contents></ListBucketResult>`, key)
		})
		f.expectFailure(`pigunion s3://$B/in`, want)
		f.expectFailure(`mkdir -p d; pig -e "cp s3://$B/in d/copy"`, "key")
		f.expectFailure(`pig -e "rmf s3://$B/in"`, "key")
		if asked := strings.Join(f.sent(""), "\n"); strings.Contains(asked, "private") {
			t.Errorf("the requests were\n%s", asked)
		}
	}
}

func TestSettings(t *testing.T) {
	f := newFixture(t)
	f.put("x", "1\n")
	f.expect(`mkdir .aws; printf '[profile p]\nendpoint_url=%s\naws_access_key_id=%s\naws_secret_access_key=%s\n' $WEB $AWS_ACCESS_KEY_ID $AWS_SECRET_ACCESS_KEY >.aws/config
		unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY; AWS_PROFILE=p pigunion s3://$B/x`, "1\n")
	f.expectFailure(`printf '[profile q]\ncredential_process=echo SECRET\n' >.aws/config
		unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY; AWS_PROFILE=q pigunion s3://$B/x`, "credential_process failed")

	// The script's settings win over the wrong ones in the environment.
	const script = `cat >s.pig <<-END
		SET fs.s3a.bucket.$B.endpoint '$WEB';
		SET fs.s3a.access.key '$AWS_ACCESS_KEY_ID';
		SET fs.s3a.secret.key '$AWS_SECRET_ACCESS_KEY';
		a = LOAD 's3a://$B/x'; DUMP a;
		END
		export AWS_ENDPOINT_URL=$WEB/wrong
		`
	f.inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.Contains(r.Header.Get("Authorization"), accessKey) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
	f.expect(script+`AWS_ACCESS_KEY_ID=wrong pig s.pig`, "(1)\n")
	f.expect(script+`echo 'EXPLAIN a; SET; history;' >>s.pig; pig --emit s.pig >s.sh; bash s.sh | sed -n 1p
		! grep -e "$AWS_ACCESS_KEY_ID" -e "$AWS_SECRET_ACCESS_KEY" s.sh`, "(1)\n")
	f.expectFailure(`unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY; pigunion s3://$B/x`, "the request was not signed")
}

func TestBucketInAnotherRegion(t *testing.T) {
	f := newFixture(t)
	f.inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-west-3/") {
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-3")
			refuse(w, http.StatusMovedPermanently, "PermanentRedirect")
			return
		}
		next.ServeHTTP(w, r)
	})
	f.expect(`seq 2 | pigunion -o s3://$B/x; pigunion s3://$B/x`, "1\n2\n")
}

func TestSignatures(t *testing.T) {
	needsRealServer(t)
	f := newFixture(t)
	f.put("x", "1\n")
	f.expect(`unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY; pigunion s3://public/open.tsv`, "for\tall\n")
	f.expect(`AWS_ACCESS_KEY_ID=wrong AWS_NO_SIGN_REQUEST=yes pigunion "s3://public/*"`, "for\tall\n")
	f.expectFailure(`AWS_SECRET_ACCESS_KEY=wrong pigunion s3://$B/x`, "403 SignatureDoesNotMatch")
}
