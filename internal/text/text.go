// Package text shortens, flattens and hashes text.
package text

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Head returns at most the first limit bytes of s, in whole characters.
func Head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	limit = max(limit, 0)
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// Tail returns at most the last limit bytes of s, in whole characters.
func Tail(s string, limit int) string {
	start := max(len(s)-limit, 0)
	for start < len(s) && !utf8.RuneStart(s[start]) {
		start++
	}
	return s[min(start, len(s)):]
}

// Clip shortens s to at most limit bytes, ending in an ellipsis if it had to.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return Head(s, limit-len("…")) + "…"
}

// Excerpt keeps about limit bytes from the two ends of s, with a marker for what is between.
func Excerpt(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	head, tail := Head(s, limit/2), Tail(s, limit/2)
	return fmt.Sprintf("%s\n[... %d bytes cut ...]\n%s", head, len(s)-len(head)-len(tail), tail)
}

// Line makes s one line of at most limit bytes, with no control characters.
func Line(s string, limit int) string {
	words := strings.FieldsFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
	return Clip(strings.Join(words, " "), limit)
}

// LastWords is the end of a program's output, as an error message quotes it. It begins with an ellipsis if there was more.
func LastWords(output string) string {
	const limit = 400
	if len(output) > limit {
		output = "…" + Tail(output, limit-len("…"))
	}
	return Line(output, limit)
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Slug makes s part of an object's name, of at most limit bytes. The names of stored objects rest on it.
func Slug(s string, limit int) string {
	return strings.Trim(Head(notInName.ReplaceAllString(strings.ToLower(s), "-"), limit), "-")
}

// JSON encodes a value that is known to be encodable, leaving <, > and & as they are.
func JSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// Hash is the SHA-256 of the values' JSON, in hex.
func Hash(values ...any) string {
	sum := sha256.Sum256([]byte(JSON(values)))
	return hex.EncodeToString(sum[:])
}
