//go:build linux && !amd64 && !arm64

package runner

// exitOnOutsideTerm cannot tell who sent a signal here, so a running command lasts until the kubelet's SIGKILL.
func exitOnOutsideTerm() error { return nil }
