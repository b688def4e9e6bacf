//go:build linux

package runner

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// denyNetwork leaves this process and its descendants no way to make a socket other than a Unix one.
func denyNetwork() error {
	// Architectures that make sockets through socketcall are missing, because a filter cannot read its arguments.
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return fmt.Errorf("there is no filter for %s", runtime.GOARCH)
	}
	const (
		numberField, archField, firstArgField = 0, 4, 16
		firstX32Call                          = 0x40000000
	)
	load := func(field uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: field}
	}
	// The next instruction runs only if the comparison has the given outcome.
	when := func(comparison uint16, value uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | comparison, K: value, Jf: 1}
	}
	unless := func(comparison uint16, value uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | comparison, K: value, Jt: 1}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	refuse := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	filter := []unix.SockFilter{
		load(archField),
		unless(unix.BPF_JEQ, arch), refuse,
		load(numberField),
		when(unix.BPF_JGE, firstX32Call), refuse,
		when(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP), refuse,
		unless(unix.BPF_JEQ, unix.SYS_SOCKET), allow,
		load(firstArgField),
		when(unix.BPF_JEQ, unix.AF_UNIX), allow,
		refuse,
	}

	// The flag belongs to a thread, until the filter spreads it to all.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP,
		unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	switch {
	case errno != 0:
		return errno
	case thread != 0:
		return fmt.Errorf("thread %d did not take the filter", thread)
	}
	return nil
}
