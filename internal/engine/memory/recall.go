package memory

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/workload"
)

// The ids of the steps that a repeat begins with.
const (
	StepPrefix = "again-"
	LastTimeID = "last-time"
)

func newestFirst(memories []reins.MemorySpec) []reins.MemorySpec {
	return slices.SortedStableFunc(slices.Values(memories), func(a, b reins.MemorySpec) int { return b.Time.Compare(a.Time.Time) })
}

// Lead returns the latest time that the task's incident was explained, or nil. After an answer that was marked wrong,
// older ones count only if they were marked right, since they are likely to say the same.
func Lead(task *reins.AgentTask, memories []reins.MemorySpec) *reins.MemorySpec {
	if len(task.Spec.Alerts) == 0 {
		return nil
	}
	incident, doubted := IncidentOf(task), false
	for _, past := range newestFirst(memories) {
		switch {
		case past.Incident != incident:
		case past.Verdict == reins.VerdictWrong:
			doubted = true
		case past.Verdict == reins.VerdictRight, !doubted && (past.Conclusion == reins.ConclusionCauseFound || past.Conclusion == "" && len(past.Evidence)+len(past.Steps) > 0):
			return &past
		}
	}
	return nil
}

// Steps returns the lead's read-only steps with today's names, and then the step that shows the lead. It waits for
// them, and for the steps that come before.
func Steps(lead *reins.MemorySpec, task *reins.AgentTask, tools registry.Set, before []reins.Step) (steps []reins.Step) {
	for _, step := range lead.Steps {
		var args registry.Args
		tool := tools.Usable[step.Tool]
		if tool == nil || tool.Spec.Risk != reins.RiskLow || tool.NeedsApproval() || step.Args == nil || utiljson.Unmarshal(step.Args.Raw, &args) != nil {
			continue
		}
		if !bringUpToDate(args, lead.Labels, task.Spec.Alerts[0].Labels) {
			continue
		}
		escaped, _ := expr.MapStrings(args, func(s string) (any, error) { return expr.Escape(s), nil })
		if _, err := tool.CheckArgs(args); err == nil {
			steps = append(steps, reins.Step{
				ID: fmt.Sprint(StepPrefix, len(steps)+1), Type: reins.StepToolCall, Tool: step.Tool, Args: &runtime.RawExtension{Raw: []byte(text.JSON(escaped))},
				Reason: "This step explained the incident on " + date(lead.Time) + ".",
			})
		}
	}
	last := reins.Step{ID: LastTimeID, Type: reins.StepToolCall, Tool: reins.SearchIncidentsTool}
	for _, step := range slices.Concat(before, steps) {
		last.DependsOn = append(last.DependsOn, step.ID)
	}
	return append(steps, last)
}

// bringUpToDate swaps the old alert's names for today's, and a pod that must be gone for its workload. It drops moments
// in the past, and reports whether the arguments can still be used.
func bringUpToDate(args registry.Args, then, now map[string]reins.AlertText) bool {
	var swaps []string
	for _, name := range slices.Sorted(maps.Keys(then)) {
		// A short value, such as a status code, would be found inside unrelated text.
		if old, fresh := string(then[name]), string(now[name]); old != fresh && len(old) >= 4 && len(validation.IsDNS1123Subdomain(fresh)) == 0 && name != "severity" {
			swaps = append(swaps, old, fresh)
		}
	}
	for name, value := range args {
		old, isText := value.(string)
		if !isText {
			continue
		}
		fresh := strings.NewReplacer(swaps...).Replace(old)
		owner, isDeployment := workload.Owner(old)
		kind, _ := args["kind"].(string)
		switch _, err := time.Parse(time.RFC3339, old); {
		case err == nil:
			delete(args, name)
		case fresh != old || owner == "" || name != "name" && name != "pod" || slices.Contains(slices.Collect(maps.Values(now)), reins.AlertText(old)):
			args[name] = fresh
		case name == "pod" || kind != "" && !isDeployment:
			return false
		case kind != "":
			args[name], args["kind"] = owner, "Deployment"
		default:
			args[name] = owner
		}
	}
	return true
}

var (
	nameLike = regexp.MustCompile(`[a-z0-9][a-z0-9.-]*`)
	number   = regexp.MustCompile(`[0-9]+`)
)

// gist leaves out what differs between two runs into the same fault: the names of pods, counts and times.
func gist(output string) string {
	return number.ReplaceAllString(nameLike.ReplaceAllStringFunc(strings.Join(strings.Fields(output), " "), workload.OfName), "0")
}

// LastTime describes a lead. Its answer is left out unless today's output has all that the answer rested on, because
// a model that is shown an old cause tends to repeat it.
func LastTime(lead *reins.MemorySpec, today []string) string {
	seen := gist(strings.Join(today, "\n"))
	if len(lead.Evidence) > 0 && !slices.ContainsFunc(lead.Evidence, func(evidence reins.Evidence) bool { return !strings.Contains(seen, gist(evidence.Quote)) }) {
		return "This alert has fired before, and today's output shows the same evidence.\n" + describe(lead)
	}
	return fmt.Sprintf("This alert also fired on %s (task %s). Today's output does not show what that answer rested on, so judge by today's output alone.",
		date(lead.Time), lead.Task)
}

func date(moment metav1.Time) string { return moment.UTC().Format("2006-01-02 15:04 UTC") }

func describe(past *reins.MemorySpec) string {
	lines := []string{fmt.Sprintf("%s, task %s: %s", date(past.Time), past.Task, past.Title)}
	if past.Verdict == reins.VerdictWrong {
		lines = append(lines, "A person marked its answer wrong, so that is not shown.")
	} else {
		lines = append(lines, "Answer then: "+text.Line(past.Answer, 600))
	}
	if past.Verdict == reins.VerdictRight {
		lines = append(lines, "A person marked that answer right.")
	}
	if past.Comment != "" {
		lines = append(lines, "Their comment: "+past.Comment)
	}
	for _, change := range past.Changes {
		lines = append(lines, "Changed then: "+change)
	}
	switch outcome := past.Outcome; {
	case outcome == nil:
	case outcome.ClearedTime != nil:
		lines = append(lines, "The alert cleared on "+date(*outcome.ClearedTime)+".")
	default:
		lines = append(lines, "The alert was not seen to clear.")
	}
	return strings.Join(lines, "\n")
}

// Search lists the incidents that have most of the words, and among those the newest first.
func Search(memories []reins.MemorySpec, search string) string {
	const shown = 5
	words := strings.Fields(strings.ToLower(text.Head(search, 500)))
	type hit struct {
		text  string
		words int
	}
	var hits []hit
	for _, past := range newestFirst(memories) {
		found := hit{text: describe(&past)}
		haystack := strings.ToLower(found.text + text.JSON(past.Labels))
		for _, word := range words {
			if strings.Contains(haystack, word) {
				found.words++
			}
		}
		if found.words > 0 || len(words) == 0 {
			hits = append(hits, found)
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return b.words - a.words })
	parts := []string{fmt.Sprintf("%d of the %d incidents that this namespace remembers match, and %d are shown. They are the past, and no evidence about today.",
		len(hits), len(memories), min(len(hits), shown))}
	for _, found := range hits[:min(len(hits), shown)] {
		parts = append(parts, found.text)
	}
	return strings.Join(parts, "\n\n")
}
