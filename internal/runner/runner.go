//go:build linux

// Package runner is reins-step: the first process of a step's container, which waits to be told what to run.
package runner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"reins.dev/reins/internal/runner/frame"
)

// Runner runs at most one invocation in the life of a pod.
type Runner struct {
	PodUID      string
	Workspace   string
	StateDir    string
	TokenFile   string
	IdleTimeout time.Duration
}

// InPod returns the Runner of the pod that this process is in.
func InPod() Runner {
	return Runner{
		PodUID:      os.Getenv(frame.PodUIDEnv),
		Workspace:   frame.WorkspaceDir,
		StateDir:    frame.StateDir,
		TokenFile:   "/var/run/secrets/kubernetes.io/serviceaccount/token",
		IdleTimeout: frame.IdleTimeout,
	}
}

// Run waits for an invocation on stdin, and reports to the log.
func (r Runner) Run(stdin io.Reader, log io.Writer) error {
	if os.Getpid() != 1 {
		return errors.New("not the first process of a container, so it cannot bound what a command starts")
	}
	if r.PodUID == "" {
		return fmt.Errorf("$%s is not set", frame.PodUIDEnv)
	}
	terminated := catchSignals()
	// Commands have our user id. This keeps them from our memory, and from the log behind /proc/1/fd.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("becoming non-dumpable: %w", err)
	}
	if err := r.claimPod(); err != nil {
		return err
	}
	report := func(report frame.Report) error {
		_, err := log.Write(frame.Encode(report))
		return err
	}

	var invocation frame.Invocation
	select {
	case invocation = <-r.receive(stdin):
	case <-terminated:
	case <-time.After(r.IdleTimeout):
	}
	if !time.Now().Before(invocation.Expires) {
		return report(frame.Report{Event: frame.Expired, Attempt: invocation.Attempt})
	}
	if err := exitOnOutsideTerm(); err != nil {
		return err
	}
	if err := report(frame.Report{Event: frame.Started, Attempt: invocation.Attempt}); err != nil {
		return err
	}
	_, err := log.Write(frame.EncodeFinished(frame.Report{Event: frame.Finished, Attempt: invocation.Attempt, Result: r.execute(&invocation)}, invocation.Key))
	return err
}

// claimPod fails in a restarted container, which cannot know what the one before it ran or reported.
func (r Runner) claimPod() error {
	marker, err := os.OpenFile(filepath.Join(r.StateDir, "claimed"), os.O_CREATE|os.O_EXCL, 0o400)
	if err != nil {
		return fmt.Errorf("claiming the pod, which only its first container may do: %w", err)
	}
	return marker.Close()
}

// receive delivers the first invocation for this pod, and then drains stdin so that no sender blocks.
func (r Runner) receive(stdin io.Reader) <-chan frame.Invocation {
	received := make(chan frame.Invocation, 1)
	go func() {
		scanner := frame.NewScanner(stdin)
		for {
			var invocation frame.Invocation
			err := scanner.Next(&invocation)
			if err == nil && invocation.PodUID == r.PodUID {
				received <- invocation
				break
			}
			if err != nil && !errors.Is(err, frame.ErrPayload) {
				// With stdin closed nothing can arrive, which is as good as a withdrawal.
				close(received)
				return
			}
		}
		_, _ = io.Copy(io.Discard, stdin)
	}()
	return received
}
