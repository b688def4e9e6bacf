package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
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
)

func retries() wait.Backoff {
	return wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.1, Steps: 10, Cap: 3 * time.Second}
}

// follower is the only sender to one pod, and the reader of its log.
type follower struct {
	streams Streams
	live    client.Reader
	pod     client.ObjectKey
	release reins.Release
	attempt frame.Attempt
	slots   chan struct{}
	stop    context.CancelFunc

	ended, started      chan struct{}
	podEnded, sawRunner func()
	sendError           atomic.Pointer[error]
	outcome             atomic.Pointer[engine.Outcome]
}

func newFollower(streams Streams, live client.Reader, pod client.ObjectKey, run engine.Run, slots chan struct{}, stop context.CancelFunc) *follower {
	f := &follower{
		streams: streams, live: live, pod: pod, release: run.Release, attempt: run.Invocation.Attempt, slots: slots, stop: stop,
		ended: make(chan struct{}), started: make(chan struct{}),
	}
	f.podEnded, f.sawRunner = sync.OnceFunc(func() { close(f.ended) }), sync.OnceFunc(func() { close(f.started) })
	return f
}

// follow returns how the release ended, or nil if ctx did first.
func (f *follower) follow(ctx context.Context, invocation frame.Invocation) *engine.Outcome {
	waiting, cancel := context.WithTimeout(ctx, max(time.Until(f.release.Deadline.Time), leastPatience))
	defer cancel()
	go f.send(waiting, frame.Encode(invocation))
	for backoff := retries(); ctx.Err() == nil; sleep(ctx, backoff.Step()) {
		if outcome := f.followLog(waiting); outcome != nil {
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
func (f *follower) send(ctx context.Context, invocation []byte) {
	for backoff, quiet := retries(), resendAfter; ; {
		// The result can come before the attach has closed, and cutting that short only makes noise.
		attaching, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
		err := f.streams.Send(attaching, f.pod, invocation)
		cancel()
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

// followLog acts on the result's line, since the stream only ends about a second later.
func (f *follower) followLog(ctx context.Context) *engine.Outcome {
	select {
	case f.slots <- struct{}{}:
		defer func() { <-f.slots }()
	case <-f.ended:
		return nil
	case <-ctx.Done():
		return nil
	}
	outcome, _ := f.readLog(ctx, true)
	return outcome
}

func (f *follower) readLog(ctx context.Context, follow bool) (*engine.Outcome, error) {
	log, err := f.streams.Log(ctx, f.pod, follow)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	for scanner := frame.NewScanner(log); ; {
		var report frame.Report
		switch err := scanner.Next(&report); {
		case errors.Is(err, io.EOF):
			return nil, nil //nolint:nilnil // The log has no end of the attempt in it.
		case err != nil:
			return nil, err
		// A runner that took some other invocation will never take this one.
		case report.Event == frame.Expired || report.Attempt != f.attempt:
			return &engine.Outcome{NeverRan: true}, nil
		case report.Event == frame.Finished && report.Result != nil:
			return &engine.Outcome{Result: report.Result}, nil
		}
		f.sawRunner()
	}
}

// examinePod says what became of the pod, if it is known to be running no more.
func (f *follower) examinePod(ctx context.Context) *reins.Cause {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var pod corev1.Pod
	switch err := f.live.Get(ctx, f.pod, &pod); {
	case apierrors.IsNotFound(err) || (err == nil && string(pod.UID) != f.release.PodUID):
		return &reins.Cause{Reason: reins.ReasonUnknown, Message: "the pod was deleted before its result was read"}
	case err == nil && hasEnded(&pod):
		return new(fate(&pod))
	}
	return nil
}

// lastLook reads the whole log before an attempt is given up for lost.
func (f *follower) lastLook(ctx context.Context, lost reins.Cause) *engine.Outcome {
	trying, cancel := context.WithTimeout(ctx, logPatience)
	defer cancel()
	for backoff := retries(); trying.Err() == nil; sleep(trying, backoff.Step()) {
		outcome, err := f.readLog(trying, false)
		if outcome != nil {
			return outcome
		}
		// The kubelet answers BadRequest for a container that it no longer has.
		if err == nil || apierrors.IsNotFound(err) || apierrors.IsBadRequest(err) {
			break
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return &engine.Outcome{Lost: lost}
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
