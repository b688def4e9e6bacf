package bucket

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/text"
)

// readTimeout is less than the API server's own minute, so that the reader hears why the bucket did not answer.
const readTimeout = 30 * time.Second

// word is one part of an object's key. It cannot lead out of its folder.
var word = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.-]*$`)

// Handler serves the archive to the API server, which has already checked each request against RBAC by its path. So a
// path gives only what the same path would give of the cluster:
//
//	/agenttasks, /namespaces/NS/agenttasks        the list of the index's segments
//	/namespaces/NS/agenttasks?month=MONTH         that of one month
//	/namespaces/NS/agenttasks?segment=MONTH/NAME  those segments that still exist, as a tar file; the parameter can repeat
//	/namespaces/NS/agenttasks/NAME[?uid=PREFIX]   the latest task of that name
//	/namespaces/NS/artifacts/NAME?uid=UID         an Artifact of that task
func (b *Bucket) Handler() http.Handler {
	mux := http.NewServeMux()
	// With no resource to discover, kubectl, the garbage collector and GitOps tools leave this API alone.
	mux.HandleFunc("GET "+archive.APIPath, func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, metav1.APIResourceList{
			TypeMeta:     metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"},
			GroupVersion: strings.TrimPrefix(archive.APIPath, "/apis/"), APIResources: []metav1.APIResource{},
		})
	})
	for route, serve := range map[string]func(context.Context, http.ResponseWriter, request) error{
		"/agenttasks":                               b.serveIndex,
		"/namespaces/{namespace}/agenttasks":        b.serveIndex,
		"/namespaces/{namespace}/agenttasks/{name}": b.serveTask,
		"/namespaces/{namespace}/artifacts/{name}":  b.serveArtifact,
	} {
		mux.HandleFunc("GET "+archive.APIPath+route, func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithTimeout(r.Context(), readTimeout)
			defer cancel()
			parsed, err := parse(r)
			if err != nil {
				refuse(w, apierrors.NewBadRequest(err.Error()))
				return
			}
			if err := serve(ctx, w, parsed); errors.Is(err, archive.ErrNotFound) {
				refuse(w, &apierrors.StatusError{ErrStatus: metav1.Status{
					Status: metav1.StatusFailure, Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound, Message: err.Error(),
				}})
			} else if err != nil {
				refuse(w, apierrors.NewServiceUnavailable(text.Line("the bucket fails: "+err.Error(), 400)))
			}
		})
	}
	return mux
}

type request struct {
	namespace, name, uid, month string
	segments                    []archive.Segment
}

// parse refuses any other parameter, since watch and fieldSelector change which right the API server has checked.
func parse(r *http.Request) (request, error) {
	parsed := request{namespace: r.PathValue("namespace"), name: r.PathValue("name")}
	known := map[string]*string{"uid": &parsed.uid, "month": &parsed.month, "segment": new(string), "timeout": new(string)}
	query := r.URL.Query()
	for name, values := range query {
		if known[name] == nil {
			return parsed, fmt.Errorf("the archive does not take the parameter %q", text.Head(name, 64))
		}
		*known[name] = values[0]
	}
	words := []string{parsed.namespace, parsed.name, parsed.uid, parsed.month}
	for _, path := range query["segment"] {
		month, name, _ := strings.Cut(path, "/")
		words = append(words, month, name)
		parsed.segments = append(parsed.segments, archive.Segment{Partition: archive.Partition{Namespace: parsed.namespace, Month: month}, Name: name})
	}
	for _, value := range words {
		if value != "" && !word.MatchString(value) {
			return parsed, fmt.Errorf("%q is not a name", text.Head(value, 64))
		}
	}
	if parsed.namespace == "" && (parsed.month != "" || len(parsed.segments) > 0) || len(parsed.segments) > archive.MaxBatch {
		return parsed, fmt.Errorf("a month or a segment needs a namespace, and a request can name %d segments at most", archive.MaxBatch)
	}
	return parsed, nil
}

func (b *Bucket) serveIndex(ctx context.Context, w http.ResponseWriter, r request) error {
	if len(r.segments) > 0 {
		return b.sendSegments(ctx, w, r.segments)
	}
	segments, err := b.Segments(ctx, archive.Partition{Namespace: r.namespace, Month: r.month})
	if err == nil {
		reply(w, http.StatusOK, segments)
	}
	return err
}

// sendSegments opens all at once, since a bucket is slow to begin an answer, and streams one after another.
func (b *Bucket) sendSegments(ctx context.Context, w http.ResponseWriter, segments []archive.Segment) error {
	bodies, sizes := make([]io.ReadCloser, len(segments)), make([]int64, len(segments))
	var opening errgroup.Group
	for i, segment := range segments {
		opening.Go(func() (err error) {
			if bodies[i], sizes[i], err = b.open(ctx, segmentKey(segment)); errors.Is(err, archive.ErrNotFound) {
				return nil
			}
			return err
		})
	}
	err := opening.Wait()
	for _, body := range bodies {
		if body != nil {
			defer body.Close()
		}
	}
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-tar")
	files := tar.NewWriter(w)
	for i, body := range bodies {
		// After a failure the writer takes no more, and the reader finds the file cut short.
		if body != nil && files.WriteHeader(&tar.Header{Name: segments[i].Path(), Size: sizes[i]}) == nil {
			_, _ = io.Copy(files, body)
		}
	}
	_ = files.Close()
	return nil
}

func (b *Bucket) serveTask(ctx context.Context, w http.ResponseWriter, r request) error {
	key, err := b.taskKey(ctx, r.namespace, r.name, r.uid)
	if err != nil {
		return err
	}
	return b.send(ctx, w, key)
}

func (b *Bucket) serveArtifact(ctx context.Context, w http.ResponseWriter, r request) error {
	return b.send(ctx, w, artifactKey(r.namespace, r.uid, r.name))
}

// send streams an object, so that readers take none of the manager's memory.
func (b *Bucket) send(ctx context.Context, w http.ResponseWriter, key string) error {
	body, _, err := b.open(ctx, key)
	if err != nil {
		return err
	}
	defer body.Close()
	w.Header().Set("Content-Type", "application/gzip")
	_, _ = io.Copy(w, body) // If it breaks off, the reader finds that gzip's checksum is missing.
	return nil
}

func refuse(w http.ResponseWriter, err *apierrors.StatusError) {
	status := err.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	reply(w, int(status.Code), status)
}

func reply(w http.ResponseWriter, code int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(value) // Only a reader that has left can make it fail.
}
