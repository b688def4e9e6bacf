package text

import (
	"strings"
	"testing"
)

func TestShortening(t *testing.T) {
	for name, test := range map[string]struct{ got, want string }{
		"a head in whole characters": {Head("结账", 5), "结"},
		"a head with no room":        {Head("abc", -1), ""},
		"a tail in whole characters": {Tail("结账", 5), "账"},
		"a tail with no room":        {Tail("abc", -1), ""},
		"a clip that fits":           {Clip("abcdef", 6), "abcdef"},
		"a clip counts its ellipsis": {Clip("abcdefg", 6), "abc…"},
		"last words that fit":        {LastWords("a\nb"), "a b"},
		"last words show their cut":  {LastWords(strings.Repeat("a", 401)), "…" + strings.Repeat("a", 397)},
		"an excerpt that fits":       {Excerpt("abcd", 4), "abcd"},
		"an excerpt counts its cut":  {Excerpt("a结账z", 4), "a\n[... 6 bytes cut ...]\nz"},
		"a slug":                     {Slug(" Disk 已满: web-1!", 10), "disk-web"},
		"a line":                     {Line(" a\r\n\tb\x1b[2J\u202ec\u2028d ", 99), "a b [2J c d"},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %q, want %q", name, test.got, test.want)
		}
	}
}

// Stored digests and the names of Artifacts rest on these bytes.
func TestHashIsStable(t *testing.T) {
	if got := Hash("<a>", map[string]int{"z": 1, "b": 2}); got != "658c52693b5b9141f4637d11946e9966192e1cb2b04825b8dc2291acac9dfb22" {
		t.Errorf("got %s", got)
	}
}
