package desk

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/record/artifact"
)

// ErrNoArchive means that Reins was installed without an archive.
var ErrNoArchive = errors.New("this cluster has no archive")

// Task reads a whole task, from the archive if the cluster does not have it. The name NAME@UID chooses among the tasks
// that have had one name, and the start of the UID will do.
func (d *Desk) Task(ctx context.Context, key client.ObjectKey) (*reins.AgentTask, error) {
	name, uid, _ := strings.Cut(key.Name, "@")
	task, err := d.LiveTask(ctx, client.ObjectKey{Namespace: key.Namespace, Name: name})
	switch {
	case err == nil && strings.HasPrefix(string(task.UID), uid):
		return d.Whole(ctx, task), nil
	case client.IgnoreNotFound(err) != nil:
		return task, err
	}
	archived, err := d.archivedTask(ctx, key.Namespace, name, uid)
	switch {
	case errors.Is(err, archive.ErrNotFound), apierrors.IsBadRequest(err):
		return &reins.AgentTask{}, apierrors.NewNotFound(reins.GroupVersion.WithResource("agenttasks").GroupResource(), key.Name)
	case err != nil:
		return &reins.AgentTask{}, fmt.Errorf("task %s is not in the cluster, and the archive cannot be read: %w", key.Name, err)
	}
	return archived, nil
}

// LiveTask reads a task as the cluster has it.
func (d *Desk) LiveTask(ctx context.Context, key client.ObjectKey) (*reins.AgentTask, error) {
	task := &reins.AgentTask{}
	return task, d.Get(ctx, key, task)
}

// Whole puts a trimmed task back together. If it cannot, the task stays trimmed, and archive.Note says why.
func (d *Desk) Whole(ctx context.Context, task *reins.AgentTask) *reins.AgentTask {
	if task == nil || !task.Trimmed() || task.Archived().Time == nil || task.OnlyArchived() {
		return task
	}
	archived, err := d.archivedTask(ctx, task.Namespace, task.Name, string(task.UID))
	if err == nil {
		return archive.Restore(task, archived)
	}
	if !errors.Is(err, archive.ErrNotFound) {
		task = task.DeepCopy()
		task.Status.Archive.Error = err.Error()
	}
	return task
}

// InCluster refuses a task that is only in the archive, which nobody can change.
func InCluster(task *reins.AgentTask) error {
	if task.OnlyArchived() {
		return fmt.Errorf("task %s has been deleted, and the archive's copy can only be read", task.Name)
	}
	return nil
}

// Contents reads what stands behind the excerpts in a task's status.
func (d *Desk) Contents(ctx context.Context, task *reins.AgentTask) artifact.Reader {
	live := d.artifacts.Reader(ctx, task.Namespace)
	return func(name string) ([]byte, error) {
		if !task.OnlyArchived() {
			if data, err := live(name); !errors.Is(err, artifact.ErrMissing) || task.Archived().Time == nil {
				return data, err
			}
		}
		packed, err := d.archive().get(ctx, task.Namespace, "artifacts", name, "uid", string(task.UID))
		if errors.Is(err, archive.ErrNotFound) {
			return nil, fmt.Errorf("%w: %w", artifact.ErrMissing, err)
		} else if err != nil {
			return nil, fmt.Errorf("the archive cannot be read: %w", err)
		}
		return artifact.Unpack(packed)
	}
}

func (d *Desk) archivedTask(ctx context.Context, namespace, name, uid string) (*reins.AgentTask, error) {
	packed, err := d.archive().get(ctx, namespace, "agenttasks", name, "uid", uid)
	if err != nil {
		return nil, err
	}
	return archive.UnpackTask(packed)
}

// archiveAPI reads the archive through the API server, with the person's own credentials.
type archiveAPI struct{ server *rest.RESTClient }

func (d *Desk) archive() archiveAPI { return archiveAPI{d.tables} }

// get takes the query as names and values in turn.
func (a archiveAPI) get(ctx context.Context, namespace, resource, name string, query ...string) ([]byte, error) {
	request := a.server.Get().AbsPath(archive.APIPath).NamespaceIfScoped(namespace, namespace != "").Resource(resource)
	if name != "" {
		request.Name(name)
	}
	for ; len(query) > 0; query = query[2:] {
		if query[1] != "" {
			request.Param(query[0], query[1])
		}
	}
	result := request.Do(ctx)
	if err := result.Error(); apierrors.IsNotFound(err) {
		return nil, archive.ErrNotFound
	} else if apierrors.IsServiceUnavailable(err) && apierrors.IsUnexpectedServerError(err) {
		// The manager's own refusals are Status objects, so this one is the API server's.
		return nil, errors.New("the API server cannot reach the manager; see kubectl get apiservice archive.reins.dev")
	} else if err != nil {
		return nil, err
	}
	return result.Raw()
}

func (a archiveAPI) Segments(ctx context.Context, of archive.Partition) (segments []archive.Segment, _ error) {
	listed, err := a.get(ctx, of.Namespace, "agenttasks", "", "month", of.Month)
	if errors.Is(err, archive.ErrNotFound) {
		return nil, ErrNoArchive
	} else if err != nil {
		return nil, fmt.Errorf("the archive cannot be read: %w", err)
	}
	err = json.Unmarshal(listed, &segments)
	return segments, err
}

func (a archiveAPI) ReadSegments(ctx context.Context, batch []archive.Segment) ([][]byte, error) {
	var query []string
	for _, segment := range batch {
		query = append(query, "segment", segment.Path())
	}
	body, err := a.get(ctx, batch[0].Namespace, "agenttasks", "", query...)
	contents := make([][]byte, len(batch))
	for files := tar.NewReader(bytes.NewReader(body)); err == nil; {
		var file *tar.Header
		if file, err = files.Next(); errors.Is(err, io.EOF) {
			return contents, nil
		}
		if at := slices.IndexFunc(batch, func(segment archive.Segment) bool { return err == nil && segment.Path() == file.Name }); at >= 0 {
			contents[at] = make([]byte, min(file.Size, int64(len(body))))
			_, err = io.ReadFull(files, contents[at])
		}
	}
	return nil, fmt.Errorf("the archive cannot be read: %w", err)
}
