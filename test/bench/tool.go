package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"reins.dev/reins/test/harness"
)

// hostTool is reins-tool on this host, where a run pays for no pod and its memory can be read.
type hostTool struct {
	folder, kubeconfig string
	// peakMiB is the most memory that any run has had resident.
	peakMiB int64
}

func buildTool(ctx context.Context, kubeconfig string) (*hostTool, error) {
	folder, err := os.MkdirTemp("", "bench")
	if err != nil {
		return nil, err
	}
	tool := &hostTool{folder: folder, kubeconfig: kubeconfig}
	if output, err := exec.CommandContext(ctx, "go", "build", "-C", harness.Path(), "-o", folder, "./cmd/reins-tool").CombinedOutput(); err != nil {
		tool.remove()
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	return tool, nil
}

func (t *hostTool) remove() { _ = os.RemoveAll(t.folder) } // It is a temporary folder.

func (t *hostTool) run(ctx context.Context, name, args string) (output string, took time.Duration, err error) {
	file := filepath.Join(t.folder, "args.json")
	if err := os.WriteFile(file, []byte(args), 0o600); err != nil {
		return "", 0, err
	}
	command, start := exec.CommandContext(ctx, filepath.Join(t.folder, "reins-tool"), name), time.Now()
	command.Env = append(os.Environ(), "KUBECONFIG="+t.kubeconfig, "REINS_ARGS="+file, "READ_TIME=100s")
	printed, err := command.CombinedOutput()
	if err != nil {
		return "", 0, fmt.Errorf("%s: %w: %s", name, err, printed)
	}
	t.peakMiB = max(t.peakMiB, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
	return string(printed), time.Since(start), nil
}
