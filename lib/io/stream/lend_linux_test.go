package stream

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const lendReaderVariable = "TEST_LEND_READER"

// TestLendReader is the other process of TestLentBuffersStayWholeUntilRead. It prints the sum of what it reads.
func TestLendReader(t *testing.T) {
	kind := os.Getenv(lendReaderVariable)
	if kind == "" {
		t.Skip("it runs only as a child")
	}
	input := pipeReader(os.Stdin)
	if kind == "hoarding" {
		input = hoard(t)
	}
	sum := sha256.New()
	for i := 0; ; i++ {
		if _, err := io.CopyN(sum, input, 100_000); err != nil {
			break
		}
		if i%16 == 0 {
			time.Sleep(time.Millisecond) // the writer runs ahead
		}
	}
	fmt.Printf("%x\n", sum.Sum(nil))
}

// hoard splices several megabytes into further pipes before it reads any, as a foreign program may.
func hoard(t *testing.T) io.Reader {
	var parts []io.Reader
	for range 8 {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		GrowPipe(w)
		if _, err := unix.Splice(0, nil, int(w.Fd()), nil, relayBytes, 0); err != nil {
			t.Fatal(err)
		}
		_ = w.Close()
		parts = append(parts, r)
	}
	return io.MultiReader(append(parts, os.Stdin)...)
}

func TestLentBuffersStayWholeUntilRead(t *testing.T) {
	for kind, lends := range map[string]bool{"ours": true, "hoarding": false} {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		GrowPipe(w)
		MarkRunning(w)
		var printed bytes.Buffer
		reader := exec.Command(os.Args[0], "-test.run=^TestLendReader$")
		reader.Env, reader.Stdin, reader.Stdout = append(os.Environ(), lendReaderVariable+"="+kind), r, &printed
		if err := reader.Start(); err != nil {
			t.Fatal(err)
		}
		_ = r.Close()
		sink, sum := &lender{plain: w, pipe: w}, sha256.New()
		var buffer []byte
		for i := range 200 {
			buffer = append(buffer, bytes.Repeat([]byte{byte(i)}, 10_000+i%7*40_000)...)
			sum.Write(buffer)
			if buffer, err = sink.Swap(buffer); err != nil {
				t.Fatal(err)
			}
		}
		// This would wait for ever if the reader kept its lock.
		if err := unix.FcntlFlock(w.Fd(), unix.F_SETLKW, &unix.Flock_t{Type: unix.F_WRLCK}); err != nil {
			t.Fatal(err)
		}
		_ = w.Close()
		if err := reader.Wait(); err != nil || !bytes.Contains(printed.Bytes(), fmt.Appendf(nil, "%x\n", sum.Sum(nil))) {
			t.Errorf("%s: the reader got other bytes: %v %s", kind, err, printed.Bytes())
		}
		if got := len(sink.loans); got > 0 != lends || got > 30 {
			t.Errorf("%s: %d buffers are on loan", kind, got)
		}
	}
}
