package view

import (
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
)

// Conclusion says in words what a task came to and how well that is backed, or is empty if it made no diagnosis.
func Conclusion(status *reins.AgentTaskStatus) string {
	words := map[reins.Conclusion]string{
		reins.ConclusionCauseFound: "Cause found", reins.ConclusionNothingWrong: "Nothing found wrong", reins.ConclusionInconclusive: "Could not tell",
	}[status.Conclusion]
	if status.Conclusion == reins.ConclusionCauseFound && len(status.Evidence) == 0 {
		words = "Cause named, but no output of a step backs it"
	}
	return words
}

// Evidence gives each quotation a line, after the id of the step that printed it.
func Evidence(quotations []reins.Evidence) string {
	lines := make([]string, len(quotations))
	for i, evidence := range quotations {
		lines[i] = Line(evidence.Step) + ": " + strings.Join(strings.Fields(Safe(evidence.Quote)), " ")
	}
	return strings.Join(lines, "\n")
}

// Quote is a quotation, with the lines of its step's transcript that it stands in. They are 0 if it was not found.
type Quote struct {
	reins.Evidence
	First, Last int
}

// Transcript is all that a step printed: its stdout, and then its stderr.
func Transcript(result reins.Result) string {
	if result.Stderr == "" {
		return result.Stdout
	}
	return strings.TrimPrefix(strings.TrimSuffix(result.Stdout, "\n")+"\n--- stderr ---\n", "\n") + result.Stderr
}

// Locate finds a quotation in a transcript.
func Locate(evidence reins.Evidence, transcript string) Quote {
	before, _, found := strings.Cut(transcript, evidence.Quote)
	if !found {
		return Quote{Evidence: evidence}
	}
	first := 1 + strings.Count(before, "\n")
	return Quote{evidence, first, first + strings.Count(evidence.Quote, "\n")}
}

func isQuoted(id string, quotations []reins.Evidence) bool {
	return slices.ContainsFunc(quotations, func(evidence reins.Evidence) bool { return evidence.Step == id })
}
