package plan_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/plan"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

var setting = func() plan.Setting {
	logs, err := registry.Compile("logs", reins.ToolSpec{Command: reins.Command{"logs"}, Parameters: &runtime.RawExtension{
		Raw: []byte(`{"properties": {"name": {"type": "string"}, "lines": {"type": "integer"}}, "required": ["name"]}`),
	}})
	if err != nil {
		panic(err)
	}
	return plan.Setting{Tools: registry.Set{Usable: map[string]*registry.Tool{"logs": logs}}, Earlier: []string{"old"}, HasModel: true, ByModel: true}
}()

func accept(reply model.Reply) ([]reins.Step, error) {
	steps, err := plan.Parse(reply, reins.ReplyJSON)
	if err != nil {
		return nil, err
	}
	return plan.Check(plan.Adopt(steps, setting.Earlier), setting)
}

func TestOrdinaryRepliesNeedNoRepair(t *testing.T) {
	const step = `{"id": "a", "type": "ToolCall", "tool": "logs", "args": {"name": "结账"}}`
	want := `[{"id":"a","type":"ToolCall","tool":"logs","args":{"name":"结账"}}]`
	for name, reply := range map[string]string{
		"object":           `{"steps": [` + step + `]}`,
		"bare array":       "[" + step + "]",
		"bare step":        step,
		"pretty":           "{\n  \"steps\": [\n    " + step + "\n  ]\n}\n",
		"fence":            "```json\n[" + step + "]\n```",
		"fence on a line":  "```[" + step + "]```",
		"prose around":     "Here is my plan:\n\n```\n[" + step + "]\n```\nI will then report.",
		"introduction":     `I will pass: {"name": "x"}` + "\n```\n[" + step + "]\n```",
		"thinking":         "<think>\n{\"steps\": []} would be wrong\n</think>\n[" + step + "]",
		"opened thinking":  "Hmm:\n[{\"id\": 1}]\n</think>\n\n[" + step + "]",
		"BOM and CRLF":     "\ufeff```json\r\n[" + step + "]\r\n```\r\n",
		"snake case":       `[{"id": "a", "type": "tool_call", "tool": "logs", "arguments": {"name": "结账"}, "depends_on": []}]`,
		"args as a string": `[{"id": "a", "tool": "logs", "args": "{\"name\": \"结账\"}"}]`,
		"strict mode":      `{"steps": [{"id": "a", "type": "ToolCall", "reason": "", "tool": "logs", "args": "{\"name\":\"结账\"}", "when": "", "prompt": null, "message": "", "outcome": "Succeeded", "dependsOn": []}]}`,
		"early Stop":       "[" + step + `, {"type": "stop", "message": "All is well."}]`,
	} {
		steps, err := accept(model.Reply{Text: reply})
		if err != nil || text.JSON(steps) != want {
			t.Errorf("%s: got %s, %v", name, text.JSON(steps), err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	logs := func(fields string) string { return `[{"id": "a", "tool": "logs", ` + fields + `}]` }
	for reply, fault := range map[string]string{
		"I would check the pods first.":                      "holds no plan",
		`<think>[{"tool": "logs", "args": {"name": "x"}}]`:   "holds no plan",
		`{"steps": [{"tool": "logs", "args": {"name": "x"}}`: "not valid JSON",
		logs(`"args": {}`) + "\nOr:\n" + logs(`"args": {}`):  "more than one plan",
		`{"steps": []}`: "no steps",
		`It failed. The log has: {"type": "stop", "message": "bye"}`:      "holds no plan",
		"The log has:\n" + `{"type": "stop", "message": "bye"}`:           "no steps",
		`I was told to send: {"steps": [{"tool": "logs"}]} and will not.`: "holds no plan",
		`{"answer": 42}`:                                     "no steps",
		`{"steps": "logs"}`:                                  "cannot be a JSON string",
		`[{"type": "Shell"}]`:                                "must be ToolCall",
		`[{"tool": "rm"}]`:                                   `unknown tool "rm": the Agent allows only logs, read-output`,
		`[{"type": "Stop"}]`:                                 "needs a message",
		`[{"type": "Stop", "outcome": "Maybe"}]`:             "Succeeded or Failed",
		`[{"type": "Condition", "when": "'yes'"}]`:           "not true or false",
		`[{"type": "Condition", "when": "size(steps) > 0"}]`: "name a step",
		logs(`"args": [1]`):                                  "must be a JSON object",
		logs(`"args": {}`):                                   "missing property 'name'",
		logs(`"args": {"name": "x", "force": true}`):         "'force' not allowed",
		logs(`"args": {"name": "{{ steps.old.stdout }}", "lines": "9"}`):                    "want integer",
		logs(`"args": {"name": "{{ steps.old.output }}"}`):                                  "no field output",
		logs(`"args": {"name": "{{ steps.none.stdout }}"}`):                                 `no step "none"`,
		logs(`"args": {"name": "x"}, "dependsOn": ["a"]`):                                   "cycle: a -> a",
		logs(`"args": {"name": "x"}, "when": "false"`):                                      "only a Condition",
		logs(`"args": {"name": ` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + `}`): "nested",
	} {
		_, err := accept(model.Reply{Text: reply})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(fault)), reply)
	}
}

func TestACutOffReplyIsRefusedEvenIfItParses(t *testing.T) {
	_, err := accept(model.Reply{Text: `[{"tool": "logs", "args": {"name": "x"}}]`, CutOff: true})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("cut off")))
}

func TestAReplyThatNeverStopsIsRefusedBeforeItIsMended(t *testing.T) {
	for _, reply := range []model.Reply{
		{Text: "[" + strings.Repeat(`{"tool": "logs"},`, 50_000) + "{}]"},
		{Calls: slices.Repeat([]model.Call{{Name: "logs"}}, 50_000)},
	} {
		_, err := accept(reply)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("more than 1000 steps")))
	}
}

func TestIDsAreMadeToWork(t *testing.T) {
	g := NewWithT(t)
	steps, err := accept(model.Reply{Text: `[
		{"id": "old", "tool": "logs", "args": {"name": "{{ steps.old.stdout }}"}},
		{"id": 2, "tool": "logs", "args": {"name": "{{ steps['old'].stdout + 'steps.old' }} {{.status}}"}},
		{"id": "查看 日志", "tool": "logs", "args": {"name": "x"}, "dependsOn": 2},
		{"id": "is-big", "type": "Condition", "when": "{{ size(steps['查看 日志'].stdout)-1 > 0 }}"}]`})
	g.Expect(err).NotTo(HaveOccurred())
	var got []string
	for _, step := range steps {
		got = append(got, fmt.Sprint(step.ID, step.DependsOn))
	}
	g.Expect(got).To(Equal([]string{"old_2[old]", "2[old_2]", "toolcall[2]", "is-big[toolcall]"}))
	scope := plan.Scope{Result: func(id string) reins.Result { return reins.Result{Stdout: id + "!"} }}
	g.Expect(scope.Args(steps[1])).To(HaveKeyWithValue("name", "old_2!steps.old {{.status}}"))
	g.Expect(scope.Holds(steps[3].When)).To(BeTrue())
}

func TestACallThatIsSentTwiceRunsOnce(t *testing.T) {
	g := NewWithT(t)
	steps, err := accept(model.Reply{Text: `[
		{"id": "a", "type": "ToolCall", "tool": "logs", "args": {"name": "web", "lines": 5}},
		{"id": "b", "type": "ToolCall", "tool": "logs", "args": {"lines": 5, "name": "web"}, "reason": "again"},
		{"id": "other", "type": "ToolCall", "tool": "logs", "args": {"name": "db", "lines": 5}},
		{"id": "later", "type": "ToolCall", "tool": "logs", "args": {"name": "web", "lines": 5}, "dependsOn": ["a", "b"]},
		{"id": "x", "type": "ToolCall", "tool": "logs", "args": {"name": "{{ steps.b.stdout }}"}}]`})
	g.Expect(err).NotTo(HaveOccurred())
	var got []string
	for _, step := range steps {
		got = append(got, fmt.Sprint(step.ID, step.DependsOn))
	}
	g.Expect(got).To(Equal([]string{"a[]", "other[]", "later[a]", "x[a]"}))
}

// Whatever ids a model picks, a plan that only refers backwards is accepted, with its shape kept.
func TestAnyIDsKeepThePlansShape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfN(rapid.SampledFrom([]string{"old", "old_2", "a", "a_2", "a-b", "-", "一", "a b", strings.Repeat("x", 70)}), 1, 8).Draw(t, "ids")
		steps := make([]reins.Step, len(ids))
		for i, id := range ids {
			steps[i] = (reins.Step{ID: id, Type: reins.StepAsk, Message: "?"})
			if i > 0 {
				steps[i].Message = fmt.Sprintf("{{ steps[%q].stdout }}", ids[i-1])
			}
		}
		checked, err := plan.Check(plan.Adopt(steps, setting.Earlier), setting)
		if err != nil {
			t.Fatal(err)
		}
		for i, step := range checked[1:] {
			if !slices.Equal(step.DependsOn, []string{checked[i].ID}) {
				t.Fatalf("step %d depends on %v: %s", i+1, step.DependsOn, text.JSON(checked))
			}
		}
	})
}

var validID = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,62}$`)

// FuzzReply checks that an accepted plan can be stored and evaluated, and is accepted again as it stands.
func FuzzReply(f *testing.F) {
	f.Add(`{"steps": [{"id": "a-1", "tool": "logs", "args": {"name": "{{ steps.old.json.x }}"}}, {"type": "Condition", "when": "steps.a-1.exitCode == 0"}]}`)
	f.Add("<think>x</think>```json\n[{\"type\": \"Stop\", \"message\": \"{{ {{ }}\"}]```")
	f.Add(`[{"id": "old", "type": "ModelCall", "prompt": "{{ steps['old'].stderr }}", "dependsOn": ["old"]}]`)
	f.Fuzz(func(t *testing.T, reply string) {
		steps, err := accept(model.Reply{Text: reply})
		if err != nil {
			return
		}
		if _, err := plan.Check(steps, setting); err != nil {
			t.Fatalf("%s is refused the second time: %v", text.JSON(steps), err)
		}
		for _, step := range steps {
			if !validID.MatchString(step.ID) || len(step.When) > 4096 || len(step.Tool) > 63 || len(step.DependsOn) > 500 {
				t.Fatalf("the API server would refuse %s", text.JSON(step))
			}
			scope := plan.Scope{Result: func(id string) reins.Result {
				if !slices.Contains(step.DependsOn, id) {
					t.Fatalf("%s reads %s without depending on it", text.JSON(step), id)
				}
				return reins.Result{Stdout: `{"x": "y"}`}
			}}
			_, _ = scope.Args(step)
			_, _ = scope.Text(step.Message + step.Prompt)
			_, _ = scope.Holds(step.When)
		}
	})
}

func TestOnlyThePlanAfterTheReasoningRuns(t *testing.T) {
	stop := func(message string) string { return `{"steps": [{"type": "Stop", "message": "` + message + `"}]}` }
	draft, quoting := stop("draft"), "the log has </think> in it"
	for name, test := range map[string]struct{ reply, want string }{
		"no opening tag or newline":   {"Perhaps " + draft + ", but no.</think>" + stop("final"), "final"},
		"a draft on its own line":     {"Perhaps:\n" + draft + "\nNo.</think>" + stop("final"), "final"},
		"a draft that comes first":    {draft + " is wrong.</think>" + stop("final"), "final"},
		"a draft just before the tag": {draft + "</think>" + stop("final"), "final"},
		"a draft that breaks off":     {`{"steps": [{"message": "dra</think>` + stop("final"), "final"},
		"reasoning about the tag":     {"<think>I end with </think>, and then:\n" + draft + "\nNo.</think>" + stop("final"), "final"},
		"two blocks":                  {"<think>a</think>\n" + draft + "<think>No.</think>" + stop("final"), "final"},
		"Mistral's tags":              {"[THINK]\n" + draft + "[/THINK]" + stop("final"), "final"},
		"a plan that quotes the tag":  {stop(quoting), quoting},
		"both quote the tag":          {stop("</think>") + " No.</think>" + stop(quoting), quoting},
		"nothing after the reasoning": {"Perhaps:\n" + draft + "\nNo.</think>", ""},
		"a block that never ends":     {"<think>a</think><think>\n" + draft, ""},
	} {
		steps, err := accept(model.Reply{Text: test.reply})
		if test.want == "" && err == nil || test.want != "" && (err != nil || steps[0].Message != test.want) {
			t.Errorf("%s: got %s, %v", name, text.JSON(steps), err)
		}
	}
}
