// Package bucket keeps the archive in an S3-compatible bucket, and serves it through the API server.
package bucket

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
)

// Bucket holds these objects under its prefix, all in gzip:
//
//	tasks/NAMESPACE/NAME/ENDED_UID.json.gz
//	artifacts/NAMESPACE/UID/NAME.gz
//	index/NAMESPACE/MONTH/SEGMENT.csv.gz
type Bucket struct {
	// URL is the address of the bucket, with its prefix.
	URL          string
	s3           minio.Core
	name, prefix string
	// indexing keeps the writers of a namespace's index from each taking in the same segments.
	indexing [16]sync.Mutex
	mutex    sync.Mutex
	waiting  map[archive.Partition]*batch
}

// Open prepares the bucket at https://HOST/BUCKET[/PREFIX], and does not contact it yet. An empty region is asked of the server.
func Open(address, region string, keys *credentials.Credentials) (*Bucket, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Host == "" || parsed.User != nil || parsed.RawQuery != "" {
		// The address is not repeated, since it may have a password in it.
		return nil, errors.New("the archive's address must be https://HOST/BUCKET or https://HOST/BUCKET/PREFIX, with no user or query")
	}
	parsed.Path = path.Clean("/" + parsed.Path)
	b := &Bucket{URL: parsed.String(), waiting: map[archive.Partition]*batch{}}
	b.name, b.prefix, _ = strings.Cut(parsed.Path[1:]+"/", "/")
	if err := s3utils.CheckValidBucketName(b.name); err != nil {
		return nil, fmt.Errorf("the path of the archive's address must begin with a bucket's name: %w", err)
	}
	// The manager tries again by itself, and a reader would rather hear that the bucket is down.
	b.s3.Client, err = minio.New(parsed.Host, &minio.Options{Creds: keys, Secure: parsed.Scheme == "https", Region: region, MaxRetries: 2})
	return b, err
}

// KeysFromEnvironment takes static keys, or else a pod's own AWS identity. It never falls back to a node's identity.
func KeysFromEnvironment() (*credentials.Credentials, error) {
	// A Secret that was made from a file often ends in a newline.
	env := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	switch id, secret := env("AWS_ACCESS_KEY_ID"), env("AWS_SECRET_ACCESS_KEY"); {
	case id != "" && secret != "":
		return credentials.NewStaticV4(id, secret, env("AWS_SESSION_TOKEN")), nil
	case env("AWS_WEB_IDENTITY_TOKEN_FILE") != "" || env("AWS_CONTAINER_CREDENTIALS_FULL_URI") != "":
		return credentials.NewIAM(""), nil
	}
	return nil, errors.New("the archive needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, which the chart takes from the Secret archive.credentialsSecret")
}

func (b *Bucket) put(ctx context.Context, key string, data []byte) error {
	_, err := b.s3.Client.PutObject(ctx, b.name, b.prefix+key, bytes.NewReader(data), int64(len(data)),
		minio.PutObjectOptions{ContentType: "application/gzip", DisableMultipart: true, SendContentMd5: true, DisableContentSha256: true})
	return err
}

func (b *Bucket) open(ctx context.Context, key string) (body io.ReadCloser, size int64, _ error) {
	body, info, _, err := b.s3.GetObject(ctx, b.name, b.prefix+key, minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, 0, archive.ErrNotFound
	}
	return body, info.Size, err
}

func (b *Bucket) get(ctx context.Context, key string) ([]byte, error) {
	body, _, err := b.open(ctx, key)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

// list returns the objects under a folder, with keys that are relative to it.
func (b *Bucket) list(ctx context.Context, folder string) (objects []minio.ObjectInfo, _ error) {
	prefix := b.prefix + folder + "/"
	for object := range b.s3.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if object.Err != nil {
			return nil, object.Err
		}
		if object.Key = strings.TrimPrefix(object.Key, prefix); strings.HasSuffix(object.Key, ".gz") {
			objects = append(objects, object)
		}
	}
	// The library ends a listing that is cancelled as if it were complete.
	return objects, ctx.Err()
}

func artifactKey(namespace, uid, name string) string {
	return path.Join("artifacts", namespace, uid, name+".gz")
}

// Artifacts lists the names of a task's Artifacts that the bucket has.
func (b *Bucket) Artifacts(ctx context.Context, task *reins.AgentTask) (map[string]bool, error) {
	objects, err := b.list(ctx, path.Join("artifacts", task.Namespace, string(task.UID)))
	names := map[string]bool{}
	for _, object := range objects {
		names[strings.TrimSuffix(object.Key, ".gz")] = true
	}
	return names, err
}

// PutArtifact stores content that is already packed.
func (b *Bucket) PutArtifact(ctx context.Context, task *reins.AgentTask, name string, packed []byte) error {
	return b.put(ctx, artifactKey(task.Namespace, string(task.UID), name), packed)
}

// PutTask stores a task that has ended, and then enters it in the index.
func (b *Bucket) PutTask(ctx context.Context, task *reins.AgentTask) error {
	name := task.Status.CompletionTime.UTC().Format("20060102T150405.000000Z") + "_" + string(task.UID) + ".json.gz"
	if err := b.put(ctx, path.Join("tasks", task.Namespace, task.Name, name), artifact.Pack([]byte(text.JSON(task)))); err != nil {
		return err
	}
	return b.enter(ctx, archive.EntryOf(task))
}

// batch is the entries of one partition that wait for the same write.
type batch struct {
	entries []archive.Entry
	once    sync.Once
	err     error
}

// enter writes an entry together with all that come while it waits for its turn.
func (b *Bucket) enter(ctx context.Context, entry archive.Entry) error {
	partition := entry.Partition()
	b.mutex.Lock()
	own := cmp.Or(b.waiting[partition], &batch{})
	own.entries, b.waiting[partition] = append(own.entries, entry), own
	b.mutex.Unlock()
	own.once.Do(func() {
		turn := &b.indexing[crc32.ChecksumIEEE([]byte(partition.Namespace))%uint32(len(b.indexing))]
		turn.Lock()
		defer turn.Unlock()
		b.mutex.Lock()
		delete(b.waiting, partition)
		b.mutex.Unlock()
		own.err = archive.Add(ctx, b, time.Now(), own.entries...)
	})
	return own.err
}

// taskKey finds the latest task of a name whose UID begins as given.
func (b *Bucket) taskKey(ctx context.Context, namespace, name, uid string) (string, error) {
	folder := path.Join("tasks", namespace, name)
	objects, err := b.list(ctx, folder)
	if err != nil {
		return "", err
	}
	objects = slices.DeleteFunc(objects, func(object minio.ObjectInfo) bool { return !strings.Contains(object.Key, "_"+uid) })
	if len(objects) == 0 {
		return "", archive.ErrNotFound
	}
	return path.Join(folder, slices.MaxFunc(objects, func(a, b minio.ObjectInfo) int { return strings.Compare(a.Key, b.Key) }).Key), nil
}

// Task returns the bucket's copy of a task.
func (b *Bucket) Task(ctx context.Context, task *reins.AgentTask) (*reins.AgentTask, error) {
	key, err := b.taskKey(ctx, task.Namespace, task.Name, string(task.UID))
	if err != nil {
		return nil, err
	}
	packed, err := b.get(ctx, key)
	if err != nil {
		return nil, err
	}
	return archive.UnpackTask(packed)
}

func segmentKey(segment archive.Segment) string {
	return path.Join("index", segment.Namespace, segment.Month, segment.Name)
}

// Segments lists a part of the index.
func (b *Bucket) Segments(ctx context.Context, of archive.Partition) ([]archive.Segment, error) {
	folder := segmentKey(archive.Segment{Partition: of})
	objects, err := b.list(ctx, folder)
	segments := []archive.Segment{}
	for _, object := range objects {
		if parts := strings.Split(folder+"/"+object.Key, "/"); len(parts) == 4 {
			segments = append(segments, archive.Segment{Partition: archive.Partition{Namespace: parts[1], Month: parts[2]}, Name: parts[3], Size: object.Size})
		}
	}
	return segments, err
}

// ReadSegments reads segments of the index.
func (b *Bucket) ReadSegments(ctx context.Context, batch []archive.Segment) ([][]byte, error) {
	contents := make([][]byte, len(batch))
	for i, segment := range batch {
		data, err := b.get(ctx, segmentKey(segment))
		if err != nil && !errors.Is(err, archive.ErrNotFound) {
			return nil, err
		}
		contents[i] = data
	}
	return contents, nil
}

// WriteSegment adds a segment to the index.
func (b *Bucket) WriteSegment(ctx context.Context, segment archive.Segment, data []byte) error {
	return b.put(ctx, segmentKey(segment), data)
}

// DeleteSegment removes a segment of the index.
func (b *Bucket) DeleteSegment(ctx context.Context, segment archive.Segment) error {
	return b.s3.RemoveObject(ctx, b.name, b.prefix+segmentKey(segment), minio.RemoveObjectOptions{})
}

// Cause is an error without the address of the object that it was about.
func Cause(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
