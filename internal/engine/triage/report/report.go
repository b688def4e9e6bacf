// Package report is the format of what find-problems prints, which reins-tool writes and the manager reads.
package report

import (
	"regexp"
	"strings"
)

// Parts of the output that Read goes by.
const (
	UnrelatedHeading = "Other trouble, with no link found to "
	InventoryHeading = "Workloads: "
	SinceMark        = " [since "
)

// Output is what a triage step showed.
type Output struct {
	// Findings are the numbered lines that bear on the subject, and Others the other lines that do.
	Findings, Others []string
	// Names are those of the objects that it mentions, and Namespaces those of the namespaces.
	Names, Namespaces []string
}

var (
	numbered      = regexp.MustCompile(`^\d+\. `)
	namespaceName = regexp.MustCompile(`\bnamespace ([a-z0-9][a-z0-9-]*)`)
	objectName    = regexp.MustCompile(`\b(?:Deployment|Job|[Pp]od:?|Service|Ingress|Role|Node|HTTPRoute|[A-Z][a-z]+[A-Z][A-Za-z]+|calls) ([a-z0-9][a-z0-9.-]*[a-z0-9])`)
)

// Read takes the output of a triage step apart.
func Read(stdout string) (out Output) {
	for _, match := range objectName.FindAllStringSubmatch(stdout, -1) {
		out.Names = append(out.Names, match[1])
	}
	for _, match := range namespaceName.FindAllStringSubmatch(stdout, -1) {
		out.Namespaces = append(out.Namespaces, match[1])
	}
	related, _, _ := strings.Cut(stdout, "\n"+UnrelatedHeading)
	for line := range strings.Lines(related) {
		if numbered.MatchString(line) {
			finding, _, _ := strings.Cut(numbered.ReplaceAllString(line, ""), SinceMark)
			out.Findings = append(out.Findings, strings.TrimSpace(finding))
		} else if line = strings.TrimSpace(line); line != "" && !strings.HasSuffix(line, ":") && !strings.HasPrefix(line, "Fix: ") {
			out.Others = append(out.Others, line)
		}
	}
	return out
}
