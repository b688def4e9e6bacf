package plan

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// leastQuoteRunes keeps a letter or two, which stand in any output, from passing for evidence.
const leastQuoteRunes = 3

// CheckEvidence returns the quotations that stand in the output of the step that they name, each as it stands there:
// only white space may differ. output returns nothing for a step whose words prove nothing.
func CheckEvidence(claimed []reins.Evidence, output func(step string) []string) (checked []reins.Evidence) {
	for _, claim := range claimed {
		words := strings.Fields(strings.ToValidUTF8(claim.Quote, " "))
		if utf8.RuneCountInString(strings.Join(words, "")) < leastQuoteRunes {
			continue
		}
		for i := range words {
			words[i] = regexp.QuoteMeta(words[i])
		}
		pattern := regexp.MustCompile(strings.Join(words, `[\s\p{Z}]+`))
		for _, stream := range output(claim.Step) {
			found := reins.Evidence{Step: claim.Step, Quote: text.Head(pattern.FindString(stream), reins.MaxQuoteBytes)}
			if found.Quote != "" && !slices.Contains(checked, found) {
				checked = append(checked, found)
				break
			}
		}
	}
	return checked
}
