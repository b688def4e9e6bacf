// Package tool is what every built-in tool is made of.
package tool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Mode is which of a Tool's three commands is running.
type Mode int

// The modes.
const (
	Run Mode = iota
	Preview
	Verify
)

// Env is what a tool is given besides its arguments.
type Env struct {
	Mode Mode
	// Root is the folder that file tools work in.
	Root string
	// Wait is how long a check waits for a change to take effect.
	Wait time.Duration
	// Out takes the answer. Notes takes remarks on it, which must not spoil it as another step's input.
	Out, Notes io.Writer
}

// Program is one tool.
type Program struct {
	// Args is the type that the Tool's parameters describe.
	Args reflect.Type
	// Changes is true for a tool with a preview and a check.
	Changes bool
	Run     func(ctx context.Context, env Env, args []byte) error
}

// New makes a Program of a function. The manager has checked the arguments and applied their defaults.
func New[Args any](run func(context.Context, Env, Args) error) Program {
	return Program{Args: reflect.TypeFor[Args](), Run: func(ctx context.Context, env Env, encoded []byte) error {
		var args Args
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&args); err != nil {
			return fmt.Errorf("arguments: %w", err)
		}
		return run(ctx, env, args)
	}}
}

// Exit codes, from sysexits.h. The manifests map them to retry and fatal.
const (
	ExitTransient = 75
	ExitDenied    = 77
)

type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

// Transient marks a fault that may pass.
func Transient(err error) error { return exitError{err, ExitTransient} }

// Denied marks a missing permission, which no other arguments would get around.
func Denied(err error) error { return exitError{err, ExitDenied} }

// ExitCode is the code that an error ends the program with.
func ExitCode(err error) int {
	if marked, ok := errors.AsType[exitError](err); ok {
		return marked.code
	}
	if err != nil {
		return 1
	}
	return 0
}

// NotFound says that there is no such thing, and lists those that there are, the most alike first.
func NotFound(what, name string, existing []string) error {
	if len(existing) == 0 {
		return fmt.Errorf("no %s %q; there are none", what, name)
	}
	return fmt.Errorf("no %s %q; there are %s", what, name, Nearest(name, existing, 12))
}

// Nearest lists the names that share the most pairs of letters with the given one.
func Nearest(name string, existing []string, most int) string {
	likeness := map[string]int{}
	for _, other := range existing {
		likeness[other] = sharedPairs(name, other)
	}
	names := slices.Compact(slices.SortedFunc(slices.Values(existing), func(a, b string) int {
		return cmp.Or(likeness[b]-likeness[a], cmp.Compare(a, b))
	}))
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}

// Alike returns the name that is likeliest to have been meant, or "" if none shares half of its pairs of letters.
func Alike(name string, existing []string) string {
	nearest, _, _ := strings.Cut(Nearest(name, existing, 1), ",")
	if 2*sharedPairs(name, nearest) < len(name)-1 {
		return ""
	}
	return nearest
}

func sharedPairs(name, other string) (shared int) {
	name, other = strings.ToLower(name), strings.ToLower(other)
	for i := range len(name) - 1 {
		if strings.Contains(other, name[i:i+2]) {
			shared++
		}
	}
	return shared
}

// Time reads a moment given as RFC 3339, or as how long ago it was, such as 90m or 2d.
func Time(s string, now time.Time) (time.Time, error) {
	if moment, err := time.Parse(time.RFC3339, s); err == nil {
		return moment, nil
	}
	length, scale := s, 1
	if days, ok := strings.CutSuffix(s, "d"); ok {
		length, scale = days+"h", 24
	}
	ago, err := time.ParseDuration(length)
	if err != nil {
		return now, fmt.Errorf("%q is no time: write how long ago, such as 30m or 2d, or a time such as 2026-01-31T15:00:00Z", s)
	}
	return now.Add(-time.Duration(scale) * ago.Abs()), nil
}
