package artifact

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

const (
	// partBytes is what fits the schema's bound on data, which applies after base64, and with that etcd's 1.5 MiB.
	partBytes       = 1 << 20
	maxContentBytes = 32 << 20
)

// Compressors are reused, because their tables are far larger than most content.
var compressors = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
	return writer
}}

// +kubebuilder:rbac:groups=reins.dev,resources=artifacts,verbs=get;create

// Store reads and writes Artifacts in the cluster, remembering the most recently used.
type Store struct {
	client client.Client
	recent *recent
}

// NewStore returns a Store. The client must not cache Artifacts.
func NewStore(c client.Client) *Store { return &Store{client: c, recent: newRecent()} }

// Reader reads the content of one namespace.
func (s *Store) Reader(ctx context.Context, namespace string) Reader {
	return func(name string) ([]byte, error) {
		key := client.ObjectKey{Namespace: namespace, Name: name}
		if data, ok := s.recent.get(key); ok {
			return data, nil
		}
		packed, err := s.fetch(ctx, key)
		if err != nil {
			return nil, err
		}
		data, err := Unpack(packed)
		if err != nil {
			return nil, fmt.Errorf("%w: Artifact %s: %w", ErrMissing, key.Name, err)
		}
		s.recent.add(key, data)
		return data, nil
	}
}

// Packed returns content as it is stored, in gzip. Recent content is found even after its Artifact has been deleted.
func (s *Store) Packed(ctx context.Context, key client.ObjectKey) ([]byte, error) {
	if data, ok := s.recent.get(key); ok {
		return Pack(data), nil
	}
	return s.fetch(ctx, key)
}

func (s *Store) fetch(ctx context.Context, key client.ObjectKey) ([]byte, error) {
	var packed bytes.Buffer
	var first reins.ArtifactSpec
	for i := 0; i == 0 || i < int(first.Parts); i++ {
		var part reins.Artifact
		err := s.client.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: partName(key.Name, first.Series, i)}, &part)
		if apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("%w: %w", ErrMissing, err)
		}
		if err != nil {
			return nil, err
		}
		packed.Write(part.Spec.Data)
		if i == 0 {
			first = part.Spec
		}
	}
	return packed.Bytes(), nil
}

// Put stores content for as long as its task exists. The first part is written last, so that a name
// is never found with parts missing.
func (s *Store) Put(ctx context.Context, task *reins.AgentTask, content Content) error {
	key := client.ObjectKey{Namespace: task.Namespace, Name: content.Name}
	if _, stored := s.recent.get(key); stored {
		return nil
	}
	packed := Pack(content.Data)
	parts, series := slices.Collect(slices.Chunk(packed, partBytes)), ""
	if len(parts) > 1 {
		// An earlier manager may have left parts of this name that it packed or cut in another way.
		series = text.Hash(partBytes, sha256.Sum256(packed))[:12]
	}
	for i, data := range slices.Backward(parts) {
		part := &reins.Artifact{
			ObjectMeta: task.ChildMeta(partName(content.Name, series, i)),
			Spec:       reins.ArtifactSpec{Task: task.Name, Size: int64(len(content.Data)), Data: data},
		}
		if i == 0 {
			part.Spec.Series, part.Spec.Parts = series, int32(len(parts)) //nolint:gosec // A few parts at most.
		}
		if err := s.client.Create(ctx, part); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("storing Artifact %s: %w", part.Name, err)
		}
	}
	s.recent.add(key, content.Data)
	return nil
}

// Pack compresses content with gzip.
func Pack(data []byte) []byte {
	var packed bytes.Buffer
	writer := compressors.Get().(*gzip.Writer) //nolint:forcetypeassert // The pool holds nothing else.
	defer compressors.Put(writer)
	writer.Reset(&packed)
	_, _ = writer.Write(data) // Writes to a buffer cannot fail.
	_ = writer.Close()
	return packed.Bytes()
}

// Unpack undoes Pack.
func Unpack(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(reader, maxContentBytes+1))
	if len(data) > maxContentBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", maxContentBytes>>20)
	}
	return data, err
}

func partName(name, series string, index int) string {
	if index == 0 {
		return name
	}
	return fmt.Sprintf("%s-%d", strings.TrimSuffix(name+"-"+series, "-"), index)
}
