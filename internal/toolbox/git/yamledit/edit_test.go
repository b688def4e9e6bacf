package yamledit

import (
	"flag"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type object = map[string]any

func TestAnEditKeepsEveryOtherByte(t *testing.T) {
	a, ab := Keys("a"), Keys("a", "b")
	for _, test := range []struct {
		before string
		path   Path
		part   any
		after  string
	}{
		{"# 注释\n名: 值\na:   1   # why\n", a, 2.0, "# 注释\n名: 值\na:   2   # why\n"},
		{"{名: 值, a: x}", a, "y, z", `{名: 值, a: "y, z"}`},
		{"a: 'x'\n", a, "it's", "a: 'it''s'\n"},
		{"a: x\n", a, "yes", "a: \"yes\"\n"},
		{"a: x\n", a, "1.10", "a: \"1.10\"\n"},
		{"a: &n x\nb: *n\n", a, "y1", "a: &n y1\nb: *n\n"},
		{"b: &n x\na: *n # same\n", a, "y1", "b: &n x\na: y1 # same\n"},
		{"d: &d {b: 1}\na:\n  <<: *d\n", ab, 2.0, "d: &d {b: 1}\na:\n  <<: *d\n  b: 2\n"},
		{"a: {} # none\nc: 1\n", ab, 1e6, "a: # none\n  b: 1000000\nc: 1\n"},
		{"a: # none\nc: 1\n", ab, true, "a: # none\n  b: true\nc: 1\n"},
		{"a:\n    c: 1 # one\n\n# next\nd: 1", ab, "x", "a:\n    c: 1 # one\n    b: x\n\n# next\nd: 1"},
		{"a:\n  # why\n  b: 1\n  c: 2\n", ab, nil, "a:\n  # why\n  c: 2\n"},
		{"a:\n- b: 1\n  c: 2\n", Path{Key("a"), Index(0), Key("b")}, nil, "a:\n- c: 2\n"},
		{"a:\n- name: p # first\n# second\n- name: q\n", a.To(Named("r"), Key("v")), "1", "a:\n- name: p # first\n# second\n- name: q\n- name: r\n  v: \"1\"\n"},
		{"a:\n- name: p\n# second\n-\n  name: q\nz: 1\n", a.To(Named("q")), nil, "a:\n- name: p\n# second\nz: 1\n"},
		{"a: [p, q] # list\n", a, []any{"o", "p", "q", "r"}, "a: [o, p, q, r] # list\n"},
		{"a: one\n  two\nb: 1\n", a, "x", "a: x\nb: 1\n"},
		{"a: |- # patch\n    b: 1 # one\n\n    c: 2\nd: 1\n", a.To(Inner{}, Key("b")), 3.0, "a: |- # patch\n    b: 3 # one\n\n    c: 2\nd: 1\n"},
		{"a: >\n  one\n  two\nb: 1\n", a, "x\ny\n", "a: |\n  x\n  y\nb: 1\n"},
		{"{\n\t\"c\": 1\n}\n", ab, "x", "{\n\t\"c\": 1,\n\t\"a\": {\"b\": \"x\"}\n}\n"},
		{"# nothing yet\n", ab, Null{}, "# nothing yet\na:\n  b: null\n"},
	} {
		for _, dress := range []func(string) string{
			func(s string) string { return s },
			func(s string) string { return bom + strings.ReplaceAll(s, "\n", "\r\n") },
		} {
			if got, err := Set(dress(test.before), 0, test.path, test.part); err != nil || got != dress(test.after) {
				t.Errorf("%q\ngot  %q, %v\nwant %q", dress(test.before), got, err, dress(test.after))
			}
		}
	}
}

func anyValue(depth int) *rapid.Generator[any] {
	scalars := rapid.SampledFrom([]any{"x", "", "no", "0123", "a: b", "a #b", "商店", "x\ny\n", " x\n\n", "it's \"so\"", "*a", "-", "a,b]", "x\r\ny", 1.0, 0.5, true})
	if depth == 0 {
		return scalars
	}
	return rapid.OneOf(scalars, rapid.SliceOfN(anyValue(depth-1), 0, 3).AsAny(), rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "名", "on"}), anyValue(depth-1), 0, 3).AsAny())
}

func TestAnyEditReadsBackAndSparesTheOtherDocuments(t *testing.T) {
	if err := flag.Set("rapid.seed", "18"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		value := object{"a": anyValue(3).Draw(t, "a"), "b": anyValue(2).Draw(t, "b")}
		body := rapid.SampledFrom([]string{Encode(value), inline(value, false), inline(value, true)}).Draw(t, "body")
		dress := rapid.SampledFrom([]*strings.Replacer{strings.NewReplacer(), strings.NewReplacer("\n", "\r\n")}).Draw(t, "newline").Replace
		head, tail := dress("first:   &x 1 # kept\n---\n"), dress("# kept\n---\nlast: [ 1 ]\n")
		var paths []Path
		Walk(value, nil, func(path Path, _ any) { paths = append(paths, path, path.To(Key("new"))) })
		path, part := rapid.SampledFrom(paths[1:]).Draw(t, "path"), anyValue(2).Draw(t, "part")
		if _, isKey := path[len(path)-1].(Key); isKey && rapid.Bool().Draw(t, "remove") {
			part = nil
		}
		edited, err := Set(head+dress(body+"\n")+tail, 1, path, part)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Documents(edited); err != nil || !reflect.DeepEqual(got[1], With(value, path, part)) || !strings.HasPrefix(edited, head) || !strings.HasSuffix(edited, tail) {
			t.Fatalf("got %q, %v", edited, err)
		}
	})
}
