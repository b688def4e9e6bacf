package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/runner/frame"
)

const (
	// leastPatience is the time given to a release whose deadline passed while no manager was running.
	leastPatience = 30 * time.Second
	// logPatience is how long a log that cannot be read is tried, before the outcome counts as unknown.
	logPatience    = 90 * time.Second
	requestTimeout = 30 * time.Second
	// resendAfter is how long an attach that seemed to work may go without the runner saying so.
	resendAfter = 3 * time.Second
	// maxResultBytes bounds the large results that are being read or stored. Each takes several times its size
	// meanwhile. The others wait in their logs.
	maxResultBytes = 16 << 20
	maxLargeSends  = 3
)

func retries() wait.Backoff {
	return wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.1, Steps: 10, Cap: 3 * time.Second}
}

// follower is the only sender to one pod, and the reader of its log.
type follower struct {
	sandbox   *Sandbox
	task, pod client.ObjectKey
	release   reins.Release
	attempt   frame.Attempt
	slots     chan struct{}
	stop      context.CancelFunc
	// hasRoom is true once room is set aside for a large result.
	hasRoom bool

	ended, started      chan struct{}
	podEnded, sawRunner func()
	sendError           atomic.Pointer[error]
	outcome             atomic.Pointer[steps.Outcome]
}

// follow returns how the release ended, or nil if ctx did first. The release's deadline ends waiting.
func (f *follower) follow(ctx, waiting context.Context) *steps.Outcome {
	for backoff := retries(); ctx.Err() == nil; sleep(ctx, backoff.Step()) {
		if outcome := f.followLog(ctx, waiting); outcome != nil {
			return outcome
		}
		if lost := f.examinePod(ctx); lost != nil {
			return f.lastLook(ctx, *lost)
		}
		if waiting.Err() != nil {
			lost := reins.Cause{Reason: reins.ReasonUnknown, Message: "no result came by the step's deadline"}
			if err := f.sendError.Load(); err != nil {
				lost = *problem(lost.Reason, fmt.Sprintf("%s, and attaching to the pod failed: %v", lost.Message, *err))
			}
			return f.lastLook(ctx, lost)
		}
	}
	return nil
}

// send goes on until the runner is seen to have an invocation. It takes only one, however many arrive.
func (f *follower) send(ctx context.Context, run steps.Run) {
	for backoff, quiet := retries(), resendAfter; ; {
		err := f.sendOnce(ctx, run)
		pause := quiet
		if err != nil {
			f.sendError.Store(&err)
			pause = backoff.Step()
		} else {
			f.sendError.Store(nil)
			quiet *= 2
		}
		select {
		case <-time.After(pause):
			continue
		case <-f.started:
		case <-f.ended:
		case <-ctx.Done():
		}
		return
	}
}

// sendOnce holds a large invocation's files in memory only while it is being sent.
func (f *follower) sendOnce(ctx context.Context, run steps.Run) (err error) {
	if len(run.Workspace) > 0 || len(run.Invocation.Args) > frame.LargeAbove {
		if err := f.sandbox.sending.Acquire(ctx, 1); err != nil {
			return err
		}
		defer f.sandbox.sending.Release(1)
	}
	// The result can come before the attach has closed, and cutting that short only makes noise.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	if run.Invocation.Files, err = f.sandbox.artifacts.Reader(ctx, f.task.Namespace).Workspace(run.Workspace); err != nil {
		return err
	}
	return f.sandbox.streams.Send(ctx, f.pod, frame.Encode(run.Invocation))
}

// followLog acts on the result's line, since the stream only ends about a second later.
func (f *follower) followLog(ctx, waiting context.Context) *steps.Outcome {
	select {
	case f.slots <- struct{}{}:
		defer func() { <-f.slots }()
	case <-f.ended:
		return nil
	case <-waiting.Done():
		return nil
	}
	outcome, _ := f.readLog(ctx, waiting, true)
	return outcome
}

// readLog returns the end of the try, or else an error, which is io.EOF if the log has none. It reads for as long
// as reading lasts. Room for a large result is waited for, and then held, for as long as ctx does.
func (f *follower) readLog(ctx, reading context.Context, follow bool) (*steps.Outcome, error) {
	log, err := f.sandbox.streams.Log(reading, f.pod, follow)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	scanner := frame.NewScanner(log)
	scanner.Key = f.release.Key
	for {
		var report frame.Report
		switch err := scanner.Next(&report); {
		case err != nil:
			return nil, err
		// A runner that took some other invocation will never take this one.
		case report.Event == frame.Expired || report.Attempt != f.attempt:
			return &steps.Outcome{NeverRan: true}, nil
		case report.Event == frame.Finished && report.Result != nil:
			return &steps.Outcome{Result: report.Result}, nil
		case report.Event == frame.Large && !f.hasRoom:
			size := min(max(int64(report.Size), 1), maxResultBytes)
			if !f.sandbox.results.TryAcquire(size) {
				log.Close() // An open stream would go on filling its buffer.
				return f.readLater(ctx, size, follow)
			}
			f.holdRoom(ctx, size)
		}
		f.sawRunner()
	}
}

// readLater reads the log again once there is room for its result. That wait does not count against the step.
func (f *follower) readLater(ctx context.Context, size int64, follow bool) (*steps.Outcome, error) {
	if err := f.sandbox.results.Acquire(ctx, size); err != nil {
		return nil, err
	}
	f.holdRoom(ctx, size)
	reading, cancel := context.WithTimeout(ctx, logPatience)
	defer cancel()
	return f.readLog(ctx, reading, follow)
}

func (f *follower) holdRoom(ctx context.Context, size int64) {
	f.hasRoom = true
	context.AfterFunc(ctx, func() { f.sandbox.results.Release(size) })
}

// examinePod says what became of the pod, if it is known to be running no more.
func (f *follower) examinePod(ctx context.Context) *reins.Cause {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var pod corev1.Pod
	switch err := f.sandbox.live.Get(ctx, f.pod, &pod); {
	case apierrors.IsNotFound(err) || (err == nil && string(pod.UID) != f.release.PodUID):
		return &reins.Cause{Reason: reins.ReasonUnknown, Message: "the pod was deleted before its result was read"}
	case err == nil && hasEnded(&pod):
		return new(fate(&pod))
	}
	return nil
}

// lastLook reads the whole log before an attempt is given up for lost.
func (f *follower) lastLook(ctx context.Context, lost reins.Cause) *steps.Outcome {
	trying, cancel := context.WithTimeout(ctx, logPatience)
	defer cancel()
	for backoff := retries(); trying.Err() == nil; sleep(trying, backoff.Step()) {
		outcome, err := f.readLog(ctx, trying, false)
		if outcome != nil {
			return outcome
		}
		// The kubelet answers BadRequest for a container that it no longer has.
		if errors.Is(err, io.EOF) || apierrors.IsNotFound(err) || apierrors.IsBadRequest(err) {
			break
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return &steps.Outcome{Lost: lost}
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
