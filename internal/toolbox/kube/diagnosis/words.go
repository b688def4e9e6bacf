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
)

// MaxMessage is how many bytes are shown of a message from the cluster.
const MaxMessage = 300

func quote(s string) string { return mask.Line(s, MaxMessage) }

// Because joins the reason and the message of an event or a condition.
func Because(reason, message string) string {
	if message == "" {
		return reason
	}
	return strings.TrimPrefix(reason+": "+quote(message), ": ")
}

func firstWord(s string) string {
	word, _, _ := strings.Cut(s, " ")
	return word
}

func (g *Graph) age(t time.Time) string { return Between(t, g.Now) }

// Between says how long it is from one moment to a later one, as kubectl writes an age.
func Between(from, to time.Time) string { return duration.HumanDuration(max(to.Sub(from), 0)) }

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
