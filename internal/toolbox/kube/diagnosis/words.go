package diagnosis

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
)

const maxMessage = 300

var credentials = mask.New()

// quote makes one short line of text from the cluster. It masks first, since a credential that is cut has no shape.
func quote(s string) string { return text.Line(credentials.String(s), maxMessage) }

func because(reason, message string) string {
	if message == "" {
		return reason
	}
	return strings.TrimPrefix(reason+": "+quote(message), ": ")
}

func firstWord(s string) string {
	word, _, _ := strings.Cut(s, " ")
	return word
}

func (g *Graph) age(t time.Time) string { return between(t, g.Now) }

func between(from, to time.Time) string { return duration.HumanDuration(max(to.Sub(from), 0)) }

// some lists the first few items, and says how many more there are.
func some(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

func plural[N int | int32](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Quantities lists resources as NAME=AMOUNT.
func Quantities(list corev1.ResourceList) string {
	return strings.Join(collect(slices.Sorted(maps.Keys(list)), func(name corev1.ResourceName) string {
		amount := list[name]
		return string(name) + "=" + amount.String()
	}), ", ")
}

// mentions reports whether a text has a name as a word of its own, in any letter case.
func mentions(s, name string) bool {
	s, name = strings.ToLower(s), strings.ToLower(name)
	inWord := func(b byte) bool { return b == '-' || b == '_' || 'a' <= b && b <= 'z' || '0' <= b && b <= '9' }
	for from := 0; name != ""; {
		at := strings.Index(s[from:], name)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(name)
		if (start == 0 || !inWord(s[start-1])) && (end == len(s) || !inWord(s[end])) {
			return true
		}
		from = start + 1
	}
	return false
}
