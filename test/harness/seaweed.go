package harness

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"k8s.io/apimachinery/pkg/util/wait"

	"reins.dev/reins/internal/text"
)

// The only keys that a Seaweed takes, and the bucket that it starts with.
const (
	SeaweedKeyID  = "reins"
	SeaweedSecret = "for-tests-only"
	SeaweedBucket = "records"
)

// Seaweed is a real SeaweedFS on loopback. As a handler, it passes requests on to that, unless it is down.
type Seaweed struct {
	// URL is the address of its S3 API.
	URL  string
	Keys *credentials.Credentials
	Down atomic.Bool

	proxy   http.Handler
	process *exec.Cmd
	folder  string
	ports   []int
}

// seaweedParts each take two ports.
var seaweedParts = []string{"s3", "master", "volume", "filer"}

// StartSeaweed returns once the bucket takes objects.
func StartSeaweed(ctx context.Context) (*Seaweed, error) {
	ports, err := FreePorts(2 * len(seaweedParts))
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "seaweed")
	if err != nil {
		return nil, err
	}
	address := &url.URL{Scheme: "http", Host: "127.0.0.1:" + strconv.Itoa(ports[0])}
	s := &Seaweed{
		URL: address.String(), Keys: credentials.NewStaticV4(SeaweedKeyID, SeaweedSecret, ""),
		proxy: httputil.NewSingleHostReverseProxy(address), folder: folder, ports: ports,
	}
	args := strings.Fields(`-logtostderr=true server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.peers=none -master.telemetry=false
		-master.volumeSizeLimitMB=64 -volume.max=64 -volume.minFreeSpace=10MiB -s3 -s3.config=s3.json -s3.port.iceberg=0 -s3.iam=false`)
	for i, part := range seaweedParts {
		args = append(args, fmt.Sprintf("-%s.port=%d", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", part, ports[2*i+1]))
	}
	args = append(args, "-s3.localSocket="+filepath.Join(folder, "s3.sock"), "-filer.localSocket="+filepath.Join(folder, "filer.sock"))
	log, err := os.Create(filepath.Join(folder, "log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s.process = exec.Command(Path("bin", "weed"), args...)
	s.process.Dir, s.process.Stdout, s.process.Stderr = folder, log, log
	identities := fmt.Appendf(nil, `{"identities":[{"name":"reins","credentials":[{"accessKey":%q,"secretKey":%q}],"actions":["Admin","Read","Write","List"]}]}`,
		SeaweedKeyID, SeaweedSecret)
	if err := os.WriteFile(filepath.Join(folder, "s3.json"), identities, 0o600); err != nil {
		return nil, err
	}
	if err := s.process.Start(); err != nil {
		return nil, fmt.Errorf("hack/tools installs SeaweedFS: %w", err)
	}
	if err := s.makeBucket(ctx, address.Host); err != nil {
		written, _ := os.ReadFile(log.Name())
		return nil, errors.Join(fmt.Errorf("SeaweedFS did not start: %w\n%s", err, text.Tail(string(written), 2000)), s.Stop())
	}
	return s, nil
}

func (s *Seaweed) makeBucket(ctx context.Context, host string) error {
	s3, err := minio.New(host, &minio.Options{Creds: s.Keys, Region: "us-east-1", MaxRetries: 1})
	if err != nil {
		return err
	}
	var last error
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		_ = s3.MakeBucket(ctx, SeaweedBucket, minio.MakeBucketOptions{}) // An earlier try may have made it.
		_, last = s3.PutObject(ctx, SeaweedBucket, "ready", strings.NewReader("yes"), 3, minio.PutObjectOptions{})
		return last == nil, nil
	})
	return errors.Join(err, last)
}

func (s *Seaweed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.Down.Load() {
		panic(http.ErrAbortHandler)
	}
	s.proxy.ServeHTTP(w, r)
}

// Stop ends the server, and removes its data.
func (s *Seaweed) Stop() error {
	err := s.process.Process.Kill()
	_ = s.process.Wait() // It reports the kill.
	for i, part := range seaweedParts {
		// No flag moves these sockets.
		err = errors.Join(err, os.RemoveAll(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", part, s.ports[2*i+1])))
	}
	return errors.Join(err, os.RemoveAll(s.folder))
}
