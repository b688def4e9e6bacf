//go:build linux

package runner

import (
	"os"
	"os/signal"
	"syscall"
)

// catchSignals keeps a command's signals from ending the runner, and reports SIGTERM.
// Ignoring them would not do, because commands would inherit that.
func catchSignals() <-chan os.Signal {
	signal.Notify(make(chan os.Signal, 1),
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGABRT,
		syscall.SIGBUS, syscall.SIGFPE, syscall.SIGSEGV, syscall.SIGSTKFLT, syscall.SIGSYS, syscall.SIGPIPE)
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	return terminated
}
