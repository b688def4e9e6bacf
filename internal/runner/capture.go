//go:build linux

package runner

import (
	"fmt"
	"strings"

	"reins.dev/reins/internal/text"
)

// capture keeps the two ends of a stream.
type capture struct {
	limit      int
	head, tail []byte
	total      int64
}

func newCapture(limit int) *capture { return &capture{limit: limit} }

func (c *capture) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	// The head has one byte to spare, which shows whether a cut after it would split a character.
	toHead := min(len(p), c.limit/2+1-len(c.head))
	c.head, c.tail = append(c.head, p[:toHead]...), append(c.tail, p[toHead:]...)
	if len(c.tail) > c.limit {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-c.limit/2:]...)
	}
	return len(p), nil
}

func (c *capture) truncated() bool { return c.total > int64(c.limit) }

func (c *capture) String() string {
	if !c.truncated() {
		return validText(string(c.head) + string(c.tail))
	}
	head, tail := text.Head(string(c.head), c.limit/2), text.Tail(string(c.tail), c.limit/2)
	return validText(fmt.Sprintf("%s\n[... %d bytes cut ...]\n%s", head, c.total-int64(len(head)+len(tail)), tail))
}

func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
