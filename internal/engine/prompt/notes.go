package prompt

import (
	"fmt"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// maxRepeatedBytes is the longest task that the notes repeat.
const maxRepeatedBytes = 300

// notes is the last block of a planning request, and the only one that the next request does not repeat.
func (c Context) notes(refused *Refusal, narrow *choices, replyTokens int) string {
	var notes []string
	for _, name := range c.Status.WithdrawnTools {
		notes = append(notes, fmt.Sprintf("The tool %s failed three times running, and is withdrawn.", name))
	}
	if c.Status.RepeatedRound > 0 && c.Status.RepeatedRound == c.Status.Round {
		notes = append(notes, "Your last round repeated earlier calls and got the same results. Do something different or finish: one more repeat ends the task.")
	}
	switch {
	case refused != nil:
		notes = append(notes, "Your last reply was refused, and none of it ran:", data("reply", cut(refused.Reply, replyTokens, plainMarker)),
			"Send it again without these faults:", refused.Faults)
	case c.Status.Round == 0:
		notes = append(notes, "Plan the first round of the task.")
	case narrow != nil && narrow.followUp:
		notes = append(notes, c.remind(followUpNote))
	case narrow != nil:
		notes = append(notes, c.remind(narrowNote))
	case c.lastRoundWasVerified():
		notes = append(notes, c.remind("The change has been made and verified. Unless the task asks for more, you are done: say what was changed."))
	default:
		notes = append(notes, c.remind("If the results answer it, you are done: give the answer. If not, plan the next round."))
	}
	return strings.Join(notes, "\n")
}

// lastRoundWasVerified reports whether the last round made a change whose check passed, and had no failure.
func (c Context) lastRoundWasVerified() bool {
	latest := slices.DeleteFunc(slices.Clone(c.Status.Steps), func(step reins.StepStatus) bool { return step.Round != c.Status.Round })
	return slices.ContainsFunc(latest, func(step reins.StepStatus) bool { return step.Result != nil && step.Result.Verified }) &&
		!slices.ContainsFunc(latest, func(step reins.StepStatus) bool { return !step.Succeeded() })
}

// remind puts the task before an instruction, because a small model goes by what it read last.
func (c Context) remind(instruction string) string {
	input := c.Task.Spec.Input
	reminder := "Read the task again."
	if line := text.Line(input, len(input)); line != "" && len(line) <= maxRepeatedBytes {
		reminder = "The task was: " + line
	}
	return strings.TrimSpace(reminder + "\n" + instruction + "\n" + languageOf(input).note)
}
