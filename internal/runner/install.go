//go:build linux

package runner

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Install copies programs into dir, for a container whose image lacks them.
func Install(dir string, programs ...string) error {
	for _, program := range programs {
		if err := copyProgram(program, filepath.Join(dir, filepath.Base(program))); err != nil {
			return err
		}
	}
	return nil
}

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	// Renaming makes a second run safe, and a copy onto itself harmless.
	target, err := os.CreateTemp(filepath.Dir(to), ".install-")
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	if err := errors.Join(err, target.Chmod(0o555), target.Close()); err != nil {
		return err
	}
	return os.Rename(target.Name(), to)
}
