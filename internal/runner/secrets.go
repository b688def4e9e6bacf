//go:build linux

package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/runner/frame"
)

// secretsInterval is well below the time between two updates of a volume by the kubelet.
const secretsInterval = 200 * time.Millisecond

// secrets holds every value that the pod has been given. The kubelet replaces the token and the files of a
// Secret while a step runs.
type secrets struct {
	tokenFile string
	dirs      []string

	mu     sync.Mutex
	values []string
	// built knows the first builtFrom values.
	built     *mask.Masker
	builtFrom int
}

// watchSecrets reads the secrets, and goes on doing so for as long as the runner lives.
func (r Runner) watchSecrets(in *frame.Invocation) (*secrets, error) {
	s := &secrets{tokenFile: r.TokenFile, dirs: in.SecretDirs}
	for _, name := range in.SecretEnv {
		s.values = append(s.values, os.Getenv(name))
	}
	err := s.read()
	go func() {
		for range time.Tick(secretsInterval) {
			s.all()
		}
	}()
	return s, err
}

// all returns the values so far, with those of this moment.
func (s *secrets) all() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.read() // The first read has shown that the files are readable. One may be replaced under a later read.
	return s.values
}

func (s *secrets) masker() *mask.Masker {
	values := s.all()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.built == nil || s.builtFrom < len(values) {
		s.built, s.builtFrom = mask.New(values...), len(values)
	}
	return s.built
}

func (s *secrets) read() error {
	var errs []error
	add := func(path string) error {
		value, err := os.ReadFile(path)
		if !slices.Contains(s.values, string(value)) {
			s.values = append(s.values, string(value))
		}
		return err
	}
	// What we may not read, a command may not read either.
	if err := add(s.tokenFile); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		errs = append(errs, fmt.Errorf("reading the token to mask it: %w", err))
	}
	for _, dir := range s.dirs {
		// The kubelet's links lead to regular files in the same folder, so they need not be followed.
		_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				err = add(path)
			}
			if err != nil {
				errs = append(errs, fmt.Errorf("reading secrets to mask them: %w", err))
			}
			return nil
		})
	}
	return errors.Join(errs...)
}
