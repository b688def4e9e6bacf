// Package mask hides secrets in text: known values, their usual encodings, well-known shapes of credential,
// and the values of names such as password.
package mask

import (
	"cmp"
	"slices"
	"strings"

	"reins.dev/reins/internal/text"
)

// Marker stands where a secret was.
const Marker = "[masked]"

// MinLength is the shortest value that is masked. A shorter one would match all over ordinary text,
// and the pattern of markers would give it away.
const MinLength = 4

// Masker hides secrets. It is safe for concurrent use.
type Masker struct {
	// exact forms must match byte for byte; wrapped ones match however they are spaced or broken into lines.
	exact, wrapped index[string]
	shapes         bool
	// reach is how far a match can extend from any of its bytes.
	reach int
}

// New returns a Masker for the secrets, for well-known shapes of credential and for the values of sensitive names.
func New(secrets ...string) *Masker {
	m := Values(secrets...)
	m.shapes = true
	return m
}

// Values returns a Masker for the secrets alone.
func Values(secrets ...string) *Masker {
	m := &Masker{reach: maxShape}
	for _, secret := range secrets {
		m.learn(secret)
	}
	return m
}

// String returns s with each secret replaced by Marker.
func (m *Masker) String(s string) string {
	spans := m.find(s)
	if len(spans) == 0 {
		return s
	}
	return string(render(nil, s, spans, 0, len(s)))
}

// Line makes one line of at most limit bytes from a text that others wrote. It masks first, because a credential
// that has been cut has no shape.
func Line(s string, limit int) string { return text.Line(New().String(s), limit) }

// span is the half-open range of bytes that a secret takes up.
type span struct{ start, end int }

// find returns the secrets in s, in order and without overlaps.
func (m *Masker) find(s string) []span {
	spans := findForms(&m.exact, s)
	if !m.wrapped.empty() {
		spans = append(spans, unsqueeze(s, findForms(&m.wrapped, squeeze(s)))...)
	}
	if m.shapes {
		spans = slices.Concat(spans, findShapes(s), findAssignments(s), findDSNs(s))
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, next := range spans {
		merged = extend(merged, next)
	}
	return merged
}

func findForms(forms *index[string], s string) []span {
	var spans []span
	for at, candidates := range forms.scan(s) {
		for _, form := range candidates {
			if strings.HasPrefix(s[at:], form) {
				spans = extend(spans, span{at, at + len(form)})
			}
		}
	}
	return spans
}

// extend adds a span that starts no earlier than the last one.
func extend(spans []span, next span) []span {
	if last := len(spans) - 1; last >= 0 && next.start < spans[last].end {
		spans[last].end = max(spans[last].end, next.end)
		return spans
	}
	return append(spans, next)
}

// render appends s[from:to] to out, with a marker for each span that starts there.
func render(out []byte, s string, spans []span, from, to int) []byte {
	for _, secret := range spans {
		if secret.start >= to {
			break
		}
		if secret.start >= from {
			out = append(append(out, s[from:secret.start]...), Marker...)
		}
		from = max(from, secret.end)
	}
	return append(out, s[min(from, to):to]...)
}

func isSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\r' || b == '\t' }

func squeeze(s string) string {
	out := make([]byte, 0, len(s))
	for i := range len(s) {
		if !isSpace(s[i]) {
			out = append(out, s[i])
		}
	}
	return string(out)
}

// unsqueeze moves ordered spans in squeeze(s) to their places in s.
func unsqueeze(s string, spans []span) []span {
	at, kept := -1, -1
	place := func(offset int) int {
		for kept < offset {
			at++
			if !isSpace(s[at]) {
				kept++
			}
		}
		return at
	}
	for i, secret := range spans {
		spans[i] = span{place(secret.start), place(secret.end-1) + 1}
	}
	return spans
}
