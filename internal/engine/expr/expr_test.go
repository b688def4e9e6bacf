package expr_test

import (
	"reflect"
	"strings"
	"testing"

	"reins.dev/reins/internal/engine/expr"
)

var language = expr.New("args")

func TestValue(t *testing.T) {
	vars := expr.Vars{"args": map[string]any{
		"n": int64(3), "braces": "{{ args.n }}", "zh": "结账", "big": strings.Repeat("a", 1<<20),
	}}
	for _, tc := range []struct {
		template string
		want     any
		fault    string
	}{
		{template: "plain }} text", want: "plain }} text"},
		{template: "{{ args.n + 1 }}", want: int64(4)},
		{template: "n={{args.n}}, {{ args.zh }}", want: "n=3, 结账"},
		{template: "<{{ args.braces }}>", want: "<{{ args.n }}>"},
		{template: `{{ "{{" }} and {{ '}}' }}`, want: "{{ and }}"},
		{template: `{{ {"a": {"b": [1, true]}} }}`, want: map[string]any{"a": map[string]any{"b": []any{int64(1), true}}}},
		{template: `x{{ ["<", null] }}`, want: `x["<",null]`},
		{template: `{{ args.?none.orValue("d") }}`, want: "d"},
		{template: `{{ "a b c".split(" ").join("-").replace("-", "+", 1) }}`, want: "a+b-c"},
		{template: `{{ [args.big.matches("^a+$"), matches(args.zh, "a")] }}`, want: []any{true, false}},
		{template: `{{ args.zh.matches("(") }}`, fault: "missing closing )"},
		{template: `{{ args.n.matches("3") }}`, fault: "no such overload"},
		{template: `{{ args.big.matches(".{900}b") }}`, fault: "cost limit"},
		{template: `{{ args.big.substring(0, 99).split("").all(x, args.big.matches("^.{150}")) }}`, fault: "cost limit"},
		{template: "{{ args.none }}", fault: "no such key: none"},
		{template: "{{ other }}", fault: "undeclared reference"},
		{template: `{{ "%s".format([1]) }}`, fault: "undeclared reference"},
		{template: "a {{ args.n", fault: "Syntax error"},
		{template: "{{ 1.0 / 0.0 }}", fault: "not a number"},
		{template: `{{ args.big.replace("a", args.big) }}`, fault: "larger than"},
		{template: `{{ [1, 2, 3].map(x, args.big) }}`, fault: "larger than"},
		{template: `{{ args.big.substring(0, 9999).split("").join(args.big) }}`, fault: "larger than"},
		{template: `{{ args.big }}{{ args.big }}{{ args.big }}`, fault: "larger than"},
		{template: `{{ args.big.substring(0, 9999).split("").map(x, args.big.upperAscii()).size() }}`, fault: "cost limit"},
	} {
		t.Run(tc.template, func(t *testing.T) {
			got, err := language.Value(tc.template, vars)
			if tc.fault != "" {
				if err == nil || !strings.Contains(err.Error(), tc.fault) {
					t.Fatalf("got error %v, want %q", err, tc.fault)
				}
			} else if err != nil || !reflect.DeepEqual(got, tc.want) {
				t.Fatalf("got %#v, %v; want %#v", got, err, tc.want)
			}
		})
	}
}

func TestField(t *testing.T) {
	for source, want := range map[string]string{
		" args.n ": "n", `(args) . n`: "n", `args["a-b"]`: "a-b",
		"args": "", "args.n.m": "", "args.n + 1": "", "has(args.n)": "", "args.?n": "", "args[args.n]": "", "args[0]": "", `"args.n"`: "", "args.": "",
	} {
		if got := language.Field(source, "args"); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"a {{ args.n }} b", `{{ "}}" }}`, "{{{", "{{{{}}}}", `{{ r'\' }}`, "{{ {1: {2: 3}} }}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, template string) {
		var joined strings.Builder
		for _, part := range expr.Split(template) {
			joined.WriteString(part.Source())
		}
		if joined.String() != template {
			t.Fatalf("the parts of %q make %q", template, joined.String())
		}
		if got, err := language.Render(expr.Escape(template), nil); err != nil || got != template {
			t.Fatalf("escaped %q renders as %q, %v", template, got, err)
		}
		_, _ = language.Value(template, expr.Vars{"args": map[string]any{"n": int64(1)}})
	})
}

func TestManyExpressionsShareABudget(t *testing.T) {
	vars := expr.Vars{"args": strings.Repeat("a", 1<<20)}
	const costly = `{{ args.upperAscii() == "" }}`
	if _, err := language.Within(&expr.Budget{}).Render(strings.Repeat(costly, 3), vars); err != nil {
		t.Fatal(err)
	}
	if _, err := language.Within(&expr.Budget{}).Render(strings.Repeat(costly, 200), vars); err == nil || !strings.Contains(err.Error(), "used up") {
		t.Fatalf("got %v", err)
	}
}
