package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
)

// +kubebuilder:rbac:groups=reins.dev,resources=artifacts,verbs=get;deletecollection

const (
	// sweepPeriod is also how long a task has ended before it is measured, which keeps that off the way to its answer.
	sweepPeriod = 10 * time.Second
	// artifactOverhead is about what an Artifact's metadata takes.
	artifactOverhead = 900

	lostTask, lostOutput = "task", "output"
)

var (
	historyBytes = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "reins_history_bytes", Help: "What ended tasks and their Artifacts hold in etcd.",
	}, []string{"namespace"})
	historyLimit = promauto.With(metrics.Registry).NewGauge(prometheus.GaugeOpts{
		Name: "reins_history_limit_bytes", Help: "What ended tasks may hold before the oldest are trimmed; 0 if there is no limit.",
	})
	archiveBacklog = promauto.With(metrics.Registry).NewGauge(prometheus.GaugeOpts{
		Name: "reins_archive_backlog", Help: "Ended tasks that could not be written to the archive.",
	})
	recordsLost = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "reins_records_lost_total", Help: "Tasks that left the cluster, or whose output did, before any archive had them.",
	}, []string{"part"})
)

// lose tells of a part of a task's record that is gone for good. A namespace that is being deleted takes no Event.
func (a *archiver) lose(ctx context.Context, task *reins.AgentTask, part, why string, values ...any) {
	recordsLost.WithLabelValues(part).Inc()
	a.events.Eventf(task, nil, corev1.EventTypeWarning, "RecordLost", "Archive", "%s", why)
	ctrl.LoggerFrom(ctx).WithValues(values...).Error(errors.New(why), "Part of a task's record is lost", "task", client.ObjectKeyFromObject(task).String(), "part", part)
}

// trimmer measures the tasks that have ended, and holds them to their bound. It runs on the leader.
type trimmer struct{ *archiver }

func (t trimmer) Start(ctx context.Context) error {
	bound := archive.Bound{Keep: t.Keep, Limit: t.Limit}
	if t.Bucket != nil {
		bound.Bucket = t.Bucket.URL
	}
	historyLimit.Set(float64(t.Limit))
	// The series begin at zero, or increase() would miss the first loss.
	recordsLost.WithLabelValues(lostTask)
	recordsLost.WithLabelValues(lostOutput)
	var held map[string]int64
	wait.NonSlidingUntilWithContext(ctx, func(ctx context.Context) {
		var tasks reins.AgentTaskList
		// A synced cache cannot fail to list.
		_ = t.client.List(ctx, &tasks, client.UnsafeDisableDeepCopy)
		held = publishHistory(tasks.Items, bound, held)
		var unmeasured, outdated []*reins.AgentTask
		for i := range tasks.Items {
			if task := &tasks.Items[i]; task.Done() && task.Archived().Bytes == 0 && time.Since(task.Status.CompletionTime.Time) >= sweepPeriod {
				unmeasured = append(unmeasured, task)
			}
			if t.Bucket == nil && tasks.Items[i].Archived().Error != "" {
				outdated = append(outdated, &tasks.Items[i])
			}
		}
		t.each(ctx, bound.Excess(tasks.Items, time.Now()), func(task *reins.AgentTask) error { return t.trim(ctx, task, bound) })
		t.each(ctx, unmeasured, func(task *reins.AgentTask) error { return t.measure(ctx, task) })
		// These still have the error of an archive that has been turned off.
		t.each(ctx, outdated, func(task *reins.AgentTask) error { return t.patchArchive(ctx, task, `{"error":null}`) })
	}, sweepPeriod)
	return nil
}

func publishHistory(tasks []reins.AgentTask, bound archive.Bound, before map[string]int64) map[string]int64 {
	held, backlog := archive.Held(tasks), 0.0
	for namespace := range before {
		if _, hasTasks := held[namespace]; !hasTasks {
			historyBytes.DeleteLabelValues(namespace)
		}
	}
	for namespace, bytes := range held {
		historyBytes.WithLabelValues(namespace).Set(float64(bytes))
	}
	for i := range tasks {
		if bound.Bucket != "" && tasks[i].Archived().Error != "" {
			backlog++
		}
	}
	archiveBacklog.Set(backlog)
	return held
}

// each works on whole tasks for one period at most, and leaves the rest to the next sweep.
func (t trimmer) each(ctx context.Context, cached []*reins.AgentTask, work func(*reins.AgentTask) error) {
	for start := time.Now(); len(cached) > 0 && time.Since(start) < sweepPeriod && ctx.Err() == nil; cached = cached[1:] {
		task, err := t.whole(ctx, cached[0])
		if task != nil {
			err = work(task)
		}
		if ignoreRace(err) != nil && ctx.Err() == nil {
			ctrl.LoggerFrom(ctx).Error(err, "Could not measure or trim a task", "namespace", cached[0].Namespace, "task", cached[0].Name)
		}
	}
}

func (t trimmer) measure(ctx context.Context, task *reins.AgentTask) error {
	bytes := len(text.JSON(task))
	for _, name := range artifact.Names(task) {
		packed, err := t.Artifacts.Packed(ctx, client.ObjectKey{Namespace: task.Namespace, Name: name})
		if err != nil && !errors.Is(err, artifact.ErrMissing) {
			return err
		}
		// They are stored in base64.
		bytes += len(packed)*4/3 + artifactOverhead
	}
	return t.patchArchive(ctx, task, fmt.Sprintf(`{"bytes":%d}`, bytes))
}

// trim deletes the Artifacts first, so that a crash cannot leave any behind a status that says they are gone.
func (t trimmer) trim(ctx context.Context, task *reins.AgentTask, bound archive.Bound) error {
	if task.Trimmed() {
		return nil
	}
	if err := t.client.DeleteAllOf(ctx, &reins.Artifact{}, client.InNamespace(task.Namespace), client.MatchingLabels{reins.LabelTaskUID: string(task.UID)}); err != nil {
		return err
	}
	archive.Trim(task, time.Now())
	task.Status.Archive.Bytes = int64(len(text.JSON(task)))
	if err := t.client.Status().Update(ctx, task); err != nil {
		return err
	}
	if !bound.Has(task) {
		t.lose(ctx, task, lostOutput, "ended tasks held more than the manager's --history-limit, so this one's output was removed")
	}
	return nil
}
