//go:build linux

package runner

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/runner/frame"
)

// execute runs the preview, the command and the check, each only if the one before allows it.
func (r Runner) execute(in *frame.Invocation) *frame.Result {
	result := &frame.Result{}
	secrets, err := r.watchSecrets(in)
	shell := launcher{dir: r.Workspace, timeout: in.Timeout, masker: secrets.masker}
	if err == nil {
		shell.env, err = r.prepare(in)
	}
	shell.refusal = err

	var handed snapshot
	if in.CarryFiles {
		if handed, err = unpack(r.Workspace, in.Files); err != nil {
			result.WorkspaceError = presentable(secrets.masker(), err)
			return result
		}
	}
	if len(in.Files) > 0 {
		// The command shares our memory limit.
		in.Files = nil
		debug.FreeOSMemory()
	}

	if len(in.Preview) > 0 {
		digest := sha256.New()
		result.Preview = shell.run(in.Preview, frame.MaxCheckStdout, digest)
		result.PreviewDigest = fmt.Sprintf("sha256:%x", digest.Sum(nil))
		if !succeeded(result.Preview, nil) || result.PreviewDigest != in.PreviewDigest {
			return result
		}
	}
	if len(in.Command) == 0 {
		return result
	}
	result.Command = shell.run(in.Command, frame.MaxStdout, io.Discard)
	if !succeeded(result.Command, in.SuccessCodes) {
		return result
	}
	if in.CarryFiles {
		if result.Files, err = collect(r.Workspace, handed, mask.Values(secrets.all()...)); err != nil {
			result.WorkspaceError = presentable(secrets.masker(), err)
		}
	}
	if len(in.Verify) > 0 {
		result.Verify = shell.run(in.Verify, frame.MaxCheckStdout, io.Discard)
	}
	return result
}

func succeeded(out *frame.Output, codes []int32) bool {
	return out.StartError == "" && !out.TimedOut && !out.OutOfMemory && (out.ExitCode == 0 || slices.Contains(codes, out.ExitCode))
}

// prepare closes the network, stores the arguments, and returns the commands' environment.
func (r Runner) prepare(in *frame.Invocation) ([]string, error) {
	if !in.Network {
		if err := denyNetwork(); err != nil {
			return nil, fmt.Errorf("closing the network: %w", err)
		}
	}
	argsFile := filepath.Join(r.StateDir, "args.json")
	if err := os.WriteFile(argsFile, []byte(in.Args), 0o400); err != nil {
		return nil, fmt.Errorf("storing the arguments: %w", err)
	}
	env := os.Environ()
	// A user that the image does not know gets the read-only root as its home.
	if home := os.Getenv("HOME"); home == "" || home == "/" {
		env = append(env, "HOME=/tmp")
	}
	return append(append(env, in.Env...), "REINS_ARGS="+argsFile), nil
}
