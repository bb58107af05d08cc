package remote

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// large is more than one part.
const large = 9 << 20

func TestOutputs(t *testing.T) {
	f := newFixture(t)
	f.expect(`printf 'k,n\nb,2\na,1\n' >t.csv; pigsort k t.csv -o s3://$B/t.jsonl.gz; pigsort 'n DESC' s3://$B/t.jsonl.gz -o s3://$B/t.jsonl.gz
		pigunion s3://$B/t.jsonl.gz --to csv`, "k,n\nb,2\na,1\n")
	f.expect(`cat t.csv | pigsplit --from csv --by k "gs://$B/by/{}.csv"; pigunion /dev/null -o s3://$B/empty`, "")
	f.expectObject("by/a.csv", "k,n\na,1\n")
	f.expectFailure(`pigunion t.csv -o s3://$B/by`, "is a directory")
	f.expectFailure(`pigunion t.csv -o s3://no-such-bucket/x`, "there is no bucket")
	f.expectKeys("by/a.csv", "by/b.csv", "empty", "t.jsonl.gz")
}

func TestManyOutputsInLittleMemory(t *testing.T) {
	needsRealServer(t)
	f := newFixture(t)
	f.rows("x.tsv", 60<<20)
	f.expect(`ulimit -n 128; pigsplit --by '$0 % 300' "s3://$B/by/{}" x.tsv; pigsort '$0' s3://$B/by | cmp - x.tsv; pig -e "rm s3://$B/by"`, "")
	f.expectKeys()
}

func TestUploadSurvivesPassingFaults(t *testing.T) {
	f := newFixture(t)
	content := f.rows("x.tsv", large)
	loseReply := func(_ http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}
	for _, c := range []struct {
		method, text string
		fault        fault
	}{
		{"PUT", "partNumber=2", refusing(http.StatusServiceUnavailable, "SlowDown")},
		{"POST", "uploadId", refusing(http.StatusOK, "InternalError")},
		{"POST", "uploadId", loseReply},
	} {
		f.put("x.tsv", "old\n")
		f.injectOn(c.method, c.text, 1, c.fault)
		f.expect(`pigunion x.tsv -o s3://$B/x.tsv`, "")
		f.expectObject("x.tsv", content)
	}
	// The second PUT is conditional, and finds the first one's object.
	f.injectOn("PUT", "part-", 1, loseReply)
	f.expect(`seq 2 | pig -e "a = LOAD '-'; STORE a INTO 's3://$B/out';"`, "")
	f.expectKeys("out/_SUCCESS", "out/part-m-00000", "x.tsv")
}

func TestFailedOutputLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.rows("x.tsv", large)
	f.put("old", "old\n")
	f.injectOn("PUT", "partNumber=2", always, refusing(http.StatusInternalServerError, "InternalError"))
	f.expectFailure(`pigunion x.tsv -o s3://$B/old`, "cannot write s3://")
	f.injectOn("POST", "uploadId", always, refusing(http.StatusOK, "InternalError"))
	f.expectFailure(`pigunion x.tsv -o s3://$B/new`, "InternalError")
	f.injectOn("PUT", "by/3", always, refusing(http.StatusForbidden, "AccessDenied"))
	f.expectFailure(`seq 5 | pigsplit --by '$0' "s3://$B/by/{}"`, "AccessDenied")
	f.inject(nil)
	f.expectFailure(`echo junk >bad.gz; pigunion x.tsv bad.gz | pigunion -o s3://$B/new`, "bad.gz")
	f.expectFailure(`{ pigunion bad.gz 2>/dev/null || seq 2; } | pigunion -o s3://$B/old`, "is not replaced")
	f.expectObject("old", "old\n")
	f.expectKeys("old")
}

func TestInterruptLeavesNothing(t *testing.T) {
	for name, script := range map[string]string{
		"output": `exec pigunion x.tsv -o s3://$B/out`,
		"split":  `exec pigsplit --by '$0 % 1' "s3://$B/out/{}" <(cat x.tsv)`,
		"store":  `exec pig -e "a = LOAD 'x.tsv'; STORE a INTO 's3://$B/out';"`,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.rows("x.tsv", large)
			begun := make(chan struct{})
			announce := sync.OnceFunc(func() { close(begun) })
			f.injectOn("PUT", "partNumber", always, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
				_, _ = io.Copy(io.Discard, r.Body)
				announce()
				<-r.Context().Done()
			})
			cmd := f.command(script)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			f.check(cmd.Start())
			ended := make(chan error, 1)
			go func() { ended <- cmd.Wait() }()
			select {
			case <-begun:
			case err := <-ended:
				t.Fatalf("it ended before it sent a part: %v", err)
			}
			f.check(syscall.Kill(-cmd.Process.Pid, syscall.SIGINT))
			if <-ended == nil {
				t.Error("it succeeded")
			}
			f.expectKeys()
		})
	}
}

func TestStore(t *testing.T) {
	f := newFixture(t)
	store := func(rows int, using string) string {
		return fmt.Sprintf(`seq %d | pig -e "a = LOAD '-' AS (n:int); STORE a INTO 's3a://$B/out' USING %s;"`, rows, using)
	}
	const withSchema, overwriting = `PigStorage(',', '-schema')`, `PigStorage(',', '-overwrite true')`
	for _, key := range []string{"part-", "_SUCCESS"} {
		f.injectOn("PUT", key, always, refusing(http.StatusForbidden, "AccessDenied"))
		f.expectFailure(store(2, withSchema), "AccessDenied")
		f.expectKeys()
	}
	f.inject(nil)
	f.expect(store(2, withSchema), "")
	if puts := f.sent("PUT"); len(puts) != 4 || !strings.Contains(puts[3], "/out/_SUCCESS") {
		t.Errorf("the writes were %q", puts)
	}
	f.expect(`pig -e "a = LOAD 's3://$B/out'; DESCRIBE a; DUMP a;"`, "a: {n: int}\n(1)\n(2)\n")
	f.expectFailure(store(3, withSchema), "already exists")

	f.injectOn("PUT", "part-", always, refusing(http.StatusForbidden, "AccessDenied"))
	f.expectFailure(store(3, overwriting), "AccessDenied")
	f.expectKeys("out/.pig_header", "out/.pig_schema", "out/_SUCCESS", "out/part-m-00000")
	f.expectObject("out/part-m-00000", "1\n2\n")
	f.inject(nil)
	f.expect(store(3, overwriting), "")
	f.expectKeys("out/_SUCCESS", "out/part-m-00000")

	f.expect(`pig -e "a = LOAD 's3://$B/out' AS (n:int); STORE a INTO 's3://$B/one.csv' USING pigstore();
		STORE a INTO 's3://$B/two'; b = LOAD 's3a://$B/two'; c = LIMIT b 1; DUMP c;"`, "(1)\n")
	f.expectObject("one.csv", "n\n1\n2\n3\n")
}

func TestStoreKeepsARivalsOutput(t *testing.T) {
	f := newFixture(t)
	f.injectOn("PUT", "part-", 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		f.put("out/part-m-00000", "rival\n")
		next.ServeHTTP(w, r)
	})
	f.expectFailure(`seq 2 | pig -e "a = LOAD '-'; STORE a INTO 's3://$B/out';"`, "already exists")
	f.expectObject("out/part-m-00000", "rival\n")
}

func TestFileCommands(t *testing.T) {
	f := newFixture(t)
	f.put("d-neighbour", "stays\n")
	f.expect(`mkdir -p d/e; echo 1 >d/a; echo 22 >'d/e/b +c'; pig -e "copyFromLocal d s3://$B/d; cd s3://$B/d; ls; mv e f; cat f;
		fs -cp a f/c; fs -getmerge f merged; copyToLocal f back; fs -touchz zero; fs -rm a"; cat merged; ls back`,
		"s3://$B/d/a<r 1>\t2\ns3://$B/d/e\t<dir>\n22\nDeleted s3://$B/d/a\n22\n1\nb +c\nc\n")
	f.expectKeys("d-neighbour", "d/f/b +c", "d/f/c", "d/zero")
	f.expectFailure(`pig -e "fs -appendToFile merged s3://$B/d/zero"`, "can't be appended to")
	f.expectFailure(`pig -e "rmf s3://$B/"`, "root folder")
	f.expect(`pig -e "rmf s3://$B/d"`, "")
	f.expectKeys("d-neighbour")
	if weed != "" { // gofakes3 drops a key's closing slash
		f.expect(`pig -e "mkdir s3://$B/new; fs -test -d s3://$B/new; ls s3://$B/new; fs -rmdir s3://$B/new"`, "")
		f.expectKeys("d-neighbour")
	}
}
