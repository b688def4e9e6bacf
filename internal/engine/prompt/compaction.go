package prompt

import (
	"fmt"
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
)

// compactTurns is how many turns a session keeps word for word, whatever the window.
const compactTurns = 40

const compactionGuidance = `You keep the notes for a long task. Merge the notes and the results below into new notes, of at most %d words.
Keep every fact from the old notes, and every name, number, error, decision and change that may matter later, with the id of the step that showed it. Drop repetition. Reply with the notes alone, in plain text.
` + safety

// foldable returns how many of the oldest entries to summarise, which is none until the prompt is long.
// The latest entry always stays.
func foldable(w window, entries []entry, size, fixed int, round int32) int {
	if len(entries) < 2 {
		return 0
	}
	turns := len(entries) - int(round-entries[0].through.Round)
	blocks := texts(entries)
	// A long prefix could otherwise cost a call in every round, to save next to nothing.
	worthwhile := size > w.compactAt && total(blocks[:len(blocks)-1]) > 2*w.summary
	if !worthwhile && size <= w.room && turns <= compactTurns {
		return 0
	}
	fold := max(1, turns-compactTurns/2)
	for fold < len(blocks)-1 && fixed+w.summary+total(blocks[fold:]) > w.compactTo {
		fold++
	}
	return fold
}

func (c Context) compaction(w window, share, fold int) Prompt {
	request := model.Request{
		System:    fmt.Sprintf(compactionGuidance, w.summary/2),
		User:      append(c.request(), c.summaryBlock(w.summary)...),
		MaxTokens: int32(w.reply), //nolint:gosec // The window is an int32.
	}
	var covers reins.Span
	for i, e := range c.history(share, func(step *reins.StepStatus) bool { return !c.isSuperseded(step) })[:fold] {
		if i > 0 && Size(request)+Estimate(e.text) > w.room-16 {
			break // The next call takes the rest.
		}
		request.User, covers = append(request.User, e.text), e.through
	}
	request.User = append(request.User, "Write the new notes.")
	return Prompt{Request: request, Purpose: reins.PurposeCompact, Covers: &covers}
}

// isSuperseded reports whether a call failed, and its tool worked in a later round. A denial is kept.
func (c Context) isSuperseded(step *reins.StepStatus) bool {
	if step.Error == nil || step.Tool == "" || step.Request != nil || step.Error.Reason == reins.ReasonRuleDenied {
		return false
	}
	return slices.ContainsFunc(c.Status.Steps, func(later reins.StepStatus) bool {
		return later.Round > step.Round && later.Tool == step.Tool && later.Succeeded()
	})
}
