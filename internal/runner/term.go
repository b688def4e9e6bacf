//go:build linux && (amd64 || arm64)

package runner

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// termHandler returns the addresses of a signal handler and of the code that it returns to.
// They are in assembly because os/signal does not say who sent a signal.
func termHandler() (handler, restorer uintptr)

// exitOnOutsideTerm makes a SIGTERM from outside the container end the runner at once, with no result;
// the kernel then kills every command. A SIGTERM from a command does nothing.
func exitOnOutsideTerm() error {
	const withInfo, hasRestorer, onSignalStack, restartCalls = 0x4, 0x04000000, 0x08000000, 0x10000000
	action := struct{ handler, flags, restorer, mask uintptr }{
		flags: withInfo | hasRestorer | onSignalStack | restartCalls,
		mask:  ^uintptr(0),
	}
	action.handler, action.restorer = termHandler()
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION,
		uintptr(unix.SIGTERM), uintptr(unsafe.Pointer(&action)), 0, unsafe.Sizeof(action.mask), 0, 0)
	if errno != 0 {
		return fmt.Errorf("handling SIGTERM: %w", errno)
	}
	return nil
}
