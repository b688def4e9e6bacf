package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
)

// Report is how a replay went.
type Report struct {
	Differences []Difference `json:"differences"`
	// Stopped says why the replay could not go on to the end, if it could not.
	Stopped string   `json:"stopped,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	// Status is the status that the replay reached.
	Status reins.AgentTaskStatus `json:"status"`
}

// Difference is one place where a replay is not as recorded.
type Difference struct {
	Where    string   `json:"where"`
	Recorded []string `json:"recorded,omitempty"`
	Replayed []string `json:"replayed,omitempty"`
}

// Same reports whether the replay took the same steps to the same end.
func (r *Report) Same() bool { return len(r.Differences) == 0 && r.Stopped == "" }

func (w *world) report() *Report {
	recorded, replayed := w.record.Task, w.task.AgentTask
	r := &Report{Differences: []Difference{}, Stopped: w.gap, Notes: w.notes, Status: replayed.Status}
	was, now := view.Rounds(recorded.Status.Steps), view.Rounds(replayed.Status.Steps)
	rounds := len(now)
	if replayed.Done() {
		rounds = max(rounds, len(was))
	}
	for i := range rounds {
		// A round that was cut off has a plan to compare, but no outcomes.
		whole := replayed.Done() || i+1 < len(now)
		r.compare(fmt.Sprint("Round ", i+1), deeds(recorded, noArtifacts, was, i, whole), deeds(replayed, w.Read, now, i, whole))
	}
	if replayed.Done() {
		ending := func(status *reins.AgentTaskStatus) []deed {
			return said(string(status.Phase) + " (" + status.End.Reason + ")")
		}
		r.compare("End", ending(&recorded.Status), ending(&replayed.Status))
		answer, _ := artifact.Reader(w.Read).Answer(replayed)
		r.compare("Answer", said(recorded.Status.Result), said(answer))
	}
	return r
}

// deed is something that happened, with the key by which it is the same as another.
type deed struct{ key, text string }

func said(s string) []deed { return []deed{{s, s}} }

func deeds(task *reins.AgentTask, read artifact.Reader, rounds [][]reins.StepStatus, round int, withOutcomes bool) (all []deed) {
	if round >= len(rounds) {
		return nil
	}
	for _, step := range rounds[round] {
		d := deed{signature(task, read, &step), step.ID + ": " + asPlanned(read, &step)}
		if step.Type == reins.StepStop {
			d.key = string(cmp.Or(step.Outcome, reins.OutcomeSucceeded)) // Its message is compared as the answer.
		}
		if withOutcomes {
			outcome := " -> " + cmp.Or(step.Error, &reins.Cause{Reason: string(step.Phase)}).Reason
			if step.Tool != "" && len(step.Decisions) > 0 {
				outcome += ", after a decision"
			}
			d.key, d.text = d.key+outcome, d.text+outcome
		}
		all = append(all, d)
	}
	return all
}

func asPlanned(read artifact.Reader, step *reins.StepStatus) string {
	planned, _ := read.Planned(step)
	return view.Does(&reins.StepStatus{Step: planned})
}

// compare notes what only one side has.
func (r *Report) compare(where string, recorded, replayed []deed) {
	difference := Difference{Where: where}
	for _, was := range recorded {
		if at := slices.IndexFunc(replayed, func(now deed) bool { return now.key == was.key }); at >= 0 {
			replayed = slices.Delete(replayed, at, at+1)
		} else {
			difference.Recorded = append(difference.Recorded, was.text)
		}
	}
	for _, now := range replayed {
		difference.Replayed = append(difference.Replayed, now.text)
	}
	if len(difference.Recorded)+len(difference.Replayed) > 0 {
		r.Differences = append(r.Differences, difference)
	}
}

// firstDifference returns the first line in which two prompts differ, or two equal strings.
func firstDifference(a, b model.Request) (was, now string) {
	lines := func(r model.Request) []string {
		return strings.Split(r.System+"\n"+strings.Join(r.User, "\n")+"\n(the end of the prompt)", "\n")
	}
	old, fresh := lines(a), lines(b)
	for i := range min(len(old), len(fresh)) {
		if old[i] != fresh[i] {
			return text.Clip(old[i], 2000), text.Clip(fresh[i], 2000)
		}
	}
	return "", ""
}
