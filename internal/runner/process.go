//go:build linux

package runner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/runner/frame"
)

// The exit code of a command that never started, as in a shell.
const notStarted = 127

// launcher runs commands, one at a time.
type launcher struct {
	dir     string
	env     []string
	timeout time.Duration
	masker  func() *mask.Masker
	// refusal is why the sandbox is not fit to run anything.
	refusal error
}

// run returns once the command and all that it started are gone. rawStdout gets stdout uncut and unmasked.
func (l launcher) run(argv []string, stdoutLimit int, rawStdout io.Writer) *frame.Output {
	stdout, stderr := newCapture(stdoutLimit), newCapture(frame.MaxStderr)
	maskedOut, maskedErr := mask.NewWriter(l.masker, stdout), mask.NewWriter(l.masker, stderr)
	oomBefore, began := oomKills(), time.Now()

	var copying sync.WaitGroup
	pid, err := l.start(argv, &copying, io.MultiWriter(rawStdout, maskedOut), maskedErr)
	if err != nil {
		return &frame.Output{ExitCode: notStarted, StartError: presentable(l.masker(), err)}
	}
	out := &frame.Output{}
	out.ExitCode, out.TimedOut = wait(pid, l.timeout)
	out.DurationMs = time.Since(began).Milliseconds()
	out.OutOfMemory = oomKills() > oomBefore

	copying.Wait()
	_, _ = maskedOut.Close(), maskedErr.Close() // A capture takes every write.
	out.Stdout, out.Truncated = stdout.String(), stdout.truncated()
	out.Stderr, out.StderrTruncated = stderr.String(), stderr.truncated()
	return out
}

func (l launcher) start(argv []string, copying *sync.WaitGroup, stdout, stderr io.Writer) (int, error) {
	if l.refusal != nil {
		return 0, l.refusal
	}
	var pipes [2]*os.File
	for i, sink := range []io.Writer{stdout, stderr} {
		reader, writer, err := os.Pipe()
		if err != nil {
			return 0, err
		}
		defer writer.Close()
		pipes[i] = writer
		copying.Go(func() {
			defer reader.Close()
			_, _ = io.Copy(sink, reader)
		})
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = l.dir, l.env, pipes[0], pipes[1]
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	switch err := cmd.Start(); {
	case errors.Is(err, syscall.E2BIG):
		return 0, fmt.Errorf("%w: Linux takes %d bytes in one argument or variable; read long values from $REINS_ARGS", err, 32*os.Getpagesize())
	case err != nil:
		return 0, err
	}
	return cmd.Process.Pid, nil
}

// wait reaps every process in the container, and kills those that outlast the command or the timeout.
func wait(pid int, timeout time.Duration) (exitCode int32, timedOut bool) {
	ended := make(chan syscall.WaitStatus, 1)
	go func() {
		defer close(ended)
		for {
			var status syscall.WaitStatus
			reaped, err := syscall.Wait4(-1, &status, syscall.WALL, nil)
			if errors.Is(err, syscall.ECHILD) {
				return
			}
			if reaped == pid {
				ended <- status
			}
		}
	}()
	// For the first process of a PID namespace, -1 is every other process in it.
	killAll := func() { _ = syscall.Kill(-1, syscall.SIGKILL) }
	var status syscall.WaitStatus
	select {
	case status = <-ended:
	case <-time.After(timeout):
		killAll()
		status, timedOut = <-ended, true
	}
	killAll()
	<-ended
	if status.Signaled() {
		return 128 + int32(status.Signal()), timedOut
	}
	return int32(status.ExitStatus()), timedOut
}

// oomKills counts the container's processes that the kernel has killed for memory, under cgroup v2 or v1.
func oomKills() (count int) {
	for _, path := range []string{"/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"} {
		content, _ := os.ReadFile(path)
		if _, rest, found := strings.Cut(string(content), "\noom_kill "); found {
			_, _ = fmt.Sscan(rest, &count)
			break
		}
	}
	return count
}

func presentable(masker *mask.Masker, err error) string {
	return validText(masker.String(err.Error()))
}
