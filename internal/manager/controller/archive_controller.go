package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/record/archive/bucket"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
)

// +kubebuilder:rbac:groups=reins.dev,resources=agenttasks,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=reins.dev,resources=agenttasks/status,verbs=patch;update
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get

const (
	archiveWorkers = 8
	// writeTimeout bounds one try at a task. What it had copied by then is not copied again.
	writeTimeout = 20 * time.Second
	// outagePause is how long the bucket is left alone after it fails, so that a backlog does not wait out a timeout for each task.
	outagePause = 2 * time.Second
	// A task is tried less often as it grows older.
	shortestRetry, longestRetry = 3 * time.Second, 30 * time.Second
)

// ArchiveOptions say what becomes of tasks that have ended.
type ArchiveOptions struct {
	// Bucket is nil if there is no archive.
	Bucket *bucket.Bucket
	// Artifacts is shared with the task reconciler, whose recent content outlasts a namespace that is being deleted.
	Artifacts *artifact.Store
	// Keep and Limit are those of archive.Bound.
	Keep  time.Duration
	Limit int64
	// Patience is how long a namespace's deletion waits for a bucket that is down.
	Patience time.Duration
}

// archiver writes tasks to the bucket. It has workers of its own, so that no bucket can hold up a task.
type archiver struct {
	ArchiveOptions
	client client.Client
	live   client.Reader
	events events.EventRecorder
	// underway holds a *progress for each task that the bucket does not have yet.
	underway sync.Map
	outage   atomic.Pointer[bucketOutage]
}

// progress is how far one task is on its way to the bucket.
type progress struct {
	uid types.UID
	// copied holds the names of its Artifacts that the bucket has. It is nil until the bucket has been asked.
	copied map[string]bool
	// approvals holds its Approvals by name, as they were last seen. They can be deleted before the task is written.
	approvals sync.Map
}

type bucketOutage struct {
	cause error
	until time.Time
}

// SetupArchive adds what owns status.archive and the archive's finalizer. With no bucket, that only bounds what ended
// tasks hold, and removes the finalizers that an earlier archive left.
func SetupArchive(mgr ctrl.Manager, options ArchiveOptions) error {
	a := &archiver{ArchiveOptions: options, client: mgr.GetClient(), live: mgr.GetAPIReader(), events: mgr.GetEventRecorder("reins")}
	err := errors.Join(setupFinalizers(mgr, options.Bucket != nil), mgr.Add(trimmer{a}))
	if err != nil || options.Bucket == nil {
		return err
	}
	var tasks waker
	notice := func(q queue, task client.Object) {
		if tasks.attach(q) == nil {
			tasks.wake(client.ObjectKeyFromObject(task), archive.Urgency(task.(*reins.AgentTask), a.Bucket.URL, time.Now()))
		}
	}
	return ctrl.NewControllerManagedBy(mgr).Named("archive").
		Watches(&reins.AgentTask{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { notice(q, e.Object) },
			UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { notice(q, e.ObjectNew) },
			DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { notice(q, e.Object) },
		}).
		Watches(&reins.Approval{}, handler.EnqueueRequestsFromMapFunc(a.noteApproval)).
		WithOptions(controller.Options{MaxConcurrentReconciles: archiveWorkers}).Complete(a)
}

func (a *archiver) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	task := &reins.AgentTask{}
	if err := a.client.Get(ctx, request.NamespacedName, task, client.UnsafeDisableDeepCopy); err != nil {
		a.underway.Delete(request.NamespacedName)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	switch deleted := task.DeletionTimestamp != nil; {
	case deleted && !controllerutil.ContainsFinalizer(task, reins.FinalizerArchive):
	case deleted && !task.Done():
		return ctrl.Result{}, a.end(ctx, task)
	case !task.Done():
		// Artifacts are copied as they come, since they do not wait for the finalizer when their namespace is deleted.
		if a.try(ctx, func(ctx context.Context) error {
			_, err := a.copyArtifacts(ctx, task)
			return err
		}) != nil {
			return ctrl.Result{RequeueAfter: shortestRetry}, nil
		}
	case archive.IsBehind(task, a.Bucket.URL):
		// The write of status.archive brings the task back here.
		if failure := a.try(ctx, func(ctx context.Context) error { return a.write(ctx, task) }); failure != nil {
			pause := min(max(time.Since(task.Status.CompletionTime.Time)/10, shortestRetry), longestRetry)
			return ctrl.Result{RequeueAfter: pause}, client.IgnoreNotFound(a.fail(ctx, task, failure))
		}
	case deleted:
		return ctrl.Result{}, a.release(ctx, task)
	}
	return ctrl.Result{}, nil
}

func (a *archiver) try(ctx context.Context, use func(context.Context) error) error {
	if outage := a.outage.Load(); outage != nil && time.Now().Before(outage.until) {
		return outage.cause
	}
	bounded, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	err := use(bounded)
	if err != nil && ctx.Err() == nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not write to the archive")
		// The cause goes into the status of other teams' tasks, so it must not have this task's name.
		a.outage.Store(&bucketOutage{cause: bucket.Cause(err), until: time.Now().Add(outagePause)})
	}
	return err
}

// whole reads a task from the API server, since the cache has only part of one that has ended. It returns nil for one that is gone.
func (a *archiver) whole(ctx context.Context, cached *reins.AgentTask) (*reins.AgentTask, error) {
	task := &reins.AgentTask{}
	if err := a.live.Get(ctx, client.ObjectKeyFromObject(cached), task); err != nil || task.UID != cached.UID {
		return nil, client.IgnoreNotFound(err)
	}
	return task, nil
}

// end ends a deleted task, which the task reconciler has let go of.
func (a *archiver) end(ctx context.Context, cached *reins.AgentTask) error {
	task, err := a.whole(ctx, cached)
	if task == nil || task.Done() {
		return err
	}
	archive.End(task, time.Now())
	return ignoreRace(a.client.Status().Update(ctx, task))
}

func (a *archiver) progressOf(task *reins.AgentTask) *progress {
	key, fresh := client.ObjectKeyFromObject(task), &progress{uid: task.UID}
	if known, _ := a.underway.LoadOrStore(key, fresh); known.(*progress).uid == task.UID {
		return known.(*progress)
	}
	a.underway.Store(key, fresh)
	return fresh
}

// noteApproval runs outside the workers, which may all be waiting for the bucket.
func (a *archiver) noteApproval(ctx context.Context, object client.Object) []ctrl.Request {
	approval, task := object.(*reins.Approval), &reins.AgentTask{}
	err := a.client.Get(ctx, client.ObjectKey{Namespace: approval.Namespace, Name: approval.Spec.Task}, task, client.UnsafeDisableDeepCopy)
	if err == nil && task.Archived().Bucket != a.Bucket.URL {
		a.progressOf(task).approvals.Store(approval.Name, approval)
	}
	return nil
}

// copyArtifacts returns how many of a task's Artifacts are in neither the cluster nor the bucket.
func (a *archiver) copyArtifacts(ctx context.Context, task *reins.AgentTask) (missing int32, _ error) {
	p := a.progressOf(task)
	if p.copied == nil {
		copied, err := a.Bucket.Artifacts(ctx, task)
		if err != nil {
			return 0, err
		}
		p.copied = copied
	}
	for _, name := range artifact.Names(task) {
		if p.copied[name] {
			continue
		}
		packed, err := a.Artifacts.Packed(ctx, client.ObjectKey{Namespace: task.Namespace, Name: name})
		if errors.Is(err, artifact.ErrMissing) {
			missing++
			continue
		}
		if err == nil {
			err = a.Bucket.PutArtifact(ctx, task, name, packed)
		}
		if err != nil {
			return 0, err
		}
		p.copied[name] = true
	}
	return missing, nil
}

// write brings the bucket up to date with a task that has ended.
func (a *archiver) write(ctx context.Context, cached *reins.AgentTask) error {
	task, err := a.whole(ctx, cached)
	if task == nil || !archive.IsBehind(task, a.Bucket.URL) {
		return err
	}
	missing, err := a.copyArtifacts(ctx, task)
	if err == nil {
		err = a.copySurroundings(ctx, task)
	}
	if err != nil {
		return err
	}
	if task.Trimmed() {
		if stored, err := a.Bucket.Task(ctx, task); err == nil {
			task = archive.Restore(task, stored)
		} else if !errors.Is(err, archive.ErrNotFound) {
			return err
		}
	}
	written := reins.ArchiveStatus{
		Time: new(metav1.Now()), Bucket: a.Bucket.URL, Revision: archive.Revision(task),
		Missing: max(missing, task.Archived().Missing), TrimmedTime: task.Archived().TrimmedTime,
	}
	if err := a.Bucket.PutTask(ctx, archive.Copy(task, written)); err != nil {
		return err
	}
	if written.Missing > task.Archived().Missing {
		a.lose(ctx, task, lostOutput, fmt.Sprintf("%d Artifacts were deleted before they could be archived", written.Missing))
	}
	a.underway.Delete(client.ObjectKeyFromObject(task))
	return a.patchArchive(ctx, task, fmt.Sprintf(`{"time":%s,"bucket":%s,"revision":%q,"missing":%d,"error":null}`,
		text.JSON(written.Time), text.JSON(written.Bucket), written.Revision, written.Missing))
}

// copySurroundings does so only once, since they may be gone by the time of a later write.
func (a *archiver) copySurroundings(ctx context.Context, task *reins.AgentTask) error {
	p := a.progressOf(task)
	if p.copied[archive.SurroundingsName] {
		return nil
	}
	sessions, err := a.sessionsOf(ctx, task)
	if err != nil {
		return err
	}
	var approvals []reins.Approval
	for _, approval := range p.approvals.Range {
		approvals = append(approvals, *approval.(*reins.Approval))
	}
	surroundings := archive.SurroundingsOf(task, approvals, sessions)
	return a.Bucket.PutArtifact(ctx, task, archive.SurroundingsName, artifact.Pack([]byte(text.JSON(surroundings))))
}

// sessionsOf returns the task's Session, if it has one and that still exists.
func (a *archiver) sessionsOf(ctx context.Context, task *reins.AgentTask) ([]reins.Session, error) {
	if task.Spec.Session == "" {
		return nil, nil
	}
	agent := &reins.Agent{}
	if err := a.client.Get(ctx, task.AgentRef().Key(), agent); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	session := sessionOf(agent, task)
	if err := a.live.Get(ctx, client.ObjectKeyFromObject(session), session); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return []reins.Session{*session}, nil
}

// patchArchive sets some fields of status.archive. The UID keeps them off another task of the same name.
func (a *archiver) patchArchive(ctx context.Context, task *reins.AgentTask, fields string) error {
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"status":{"archive":%s}}`, task.UID, fields)
	return ignoreRace(a.client.Status().Patch(ctx, named(task), client.RawPatch(types.MergePatchType, patch)))
}

// fail says on a task that the archive is behind. The task's deletion waits, but its namespace's does so only for a while.
func (a *archiver) fail(ctx context.Context, task *reins.AgentTask, cause error) error {
	message := text.Line(bucket.Cause(cause).Error(), 300)
	if task.DeletionTimestamp != nil && time.Since(task.DeletionTimestamp.Time) >= a.Patience {
		var namespace corev1.Namespace
		if err := a.live.Get(ctx, client.ObjectKey{Name: task.Namespace}, &namespace); err != nil {
			return err
		}
		if namespace.DeletionTimestamp != nil && time.Since(namespace.DeletionTimestamp.Time) >= a.Patience {
			return a.abandon(ctx, task, message)
		}
	}
	if task.Archived().Error != "" {
		return nil
	}
	a.events.Eventf(task, nil, corev1.EventTypeWarning, "ArchiveFailed", "Archive", "%s", message)
	return a.patchArchive(ctx, task, fmt.Sprintf(`{"error":%s}`, text.JSON(message)))
}

// abandon lets a task go that the archive does not have as it is. The manager's log is then the only record of it.
func (a *archiver) abandon(ctx context.Context, cached *reins.AgentTask, cause string) error {
	task, err := a.whole(ctx, cached)
	if task == nil {
		return err
	}
	if err := a.client.Patch(ctx, named(task), finalizerPatch(task, false)); err != nil {
		return err
	}
	var decisions []string
	for _, step := range task.Status.Steps {
		for _, record := range step.Decisions {
			decisions = append(decisions, fmt.Sprintf("%s (%s): %s by %s", step.ID, step.Tool, record.Decision, record.By))
		}
	}
	a.lose(ctx, task, lostTask, "its namespace was deleted while the archive was failing: "+cause, "phase", task.Status.Phase, "decisions", decisions)
	return nil
}

// release lets a deleted task go, unless the cache has missed a change that the archive lacks too.
func (a *archiver) release(ctx context.Context, cached *reins.AgentTask) error {
	task := &reins.AgentTask{ObjectMeta: *cached.ObjectMeta.DeepCopy()}
	unchanged := client.MergeFromWithOptions(task.DeepCopy(), client.MergeFromWithOptimisticLock{})
	controllerutil.RemoveFinalizer(task, reins.FinalizerArchive)
	return ignoreRace(a.client.Patch(ctx, task, unchanged))
}
