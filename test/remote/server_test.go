// Package remote tests the commands on S3 and web servers that it starts on loopback.
// The S3 server is gofakes3, or SeaweedFS if S3_TEST_WEED names its binary, as under make test-s3.
package remote

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

const (
	accessKey = "AKIADUMMYDUMMYDUMMY0"
	secretKey = "dummy/secret/that/no/message/may/show"
)

var (
	weed = os.Getenv("S3_TEST_WEED")
	// endpoint is the S3 server's own, and direct goes there with no proxy between.
	endpoint string
	direct   *s3.Client
)

func TestMain(m *testing.M) {
	start := startFake
	if weed != "" {
		start = startWeed
	}
	stop, err := start()
	if err != nil {
		log.Fatal(err)
	}
	defer stop()
	m.Run()
}

func connect(url string) {
	endpoint = url
	direct = s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: &endpoint, UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(accessKey, secretKey, ""),
	})
}

func startFake() (stop func(), err error) {
	server := httptest.NewServer(gofakes3.New(s3mem.New()).Server())
	connect(server.URL)
	return server.Close, nil
}

func startWeed() (stop func(), err error) {
	folder, err := os.MkdirTemp("", "pigpipe-weed")
	if err != nil {
		return nil, err
	}
	identities := fmt.Sprintf(`{"identities": [
		{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin", "Read", "List", "Write"]},
		{"name": "anonymous", "actions": ["Read:public", "List:public"]}]}`, accessKey, secretKey)
	if err := os.WriteFile(filepath.Join(folder, "s3.json"), []byte(identities), 0o600); err != nil {
		return nil, err
	}
	args := []string{
		"server", "-dir=" + folder, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=256",
		"-volume.max=1000", "-volume.minFreeSpace=0", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0",
		"-filer.localSocket=" + filepath.Join(folder, "filer.sock"), "-s3.localSocket=" + filepath.Join(folder, "s3.sock"),
	}
	ports, err := freePorts(8)
	if err != nil {
		return nil, err
	}
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", service, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", service, ports[2*i+1]))
	}
	var said strings.Builder
	cmd := exec.Command(weed, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = folder, []string{"HOME=" + folder, "AWS_EC2_METADATA_DISABLED=true"}, &said
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	stop = func() {
		_ = cmd.Process.Signal(syscall.SIGKILL)
		_ = cmd.Wait()
		_ = os.RemoveAll(folder)
	}
	connect(fmt.Sprint("http://127.0.0.1:", ports[0]))
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		err = storeFirstObject()
		if err == nil {
			return stop, nil
		}
	}
	stop()
	return nil, fmt.Errorf("SeaweedFS has not come up: %w\n%s", err, &said)
}

// storeFirstObject succeeds once all of the server's parts have found each other.
func storeFirstObject() error {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	_, _ = direct.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: aws.String("public")}) // it may exist by now
	_, err := direct.PutObject(ctx, &s3.PutObjectInput{Bucket: aws.String("public"), Key: aws.String("open.tsv"), Body: strings.NewReader("for\tall\n")})
	return err
}

func freePorts(n int) (ports []int, err error) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

// needsRealServer skips a test that is slow, or that gofakes3 can't judge.
func needsRealServer(t *testing.T) {
	if weed == "" {
		t.Skip("make test-s3 runs it")
	}
}

// refuse answers as S3 does.
func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `<?xml version="1.0" encoding="UTF-8"?><Error><Code>%s</Code><Message>injected for %s</Message></Error>`, code, accessKey)
}
