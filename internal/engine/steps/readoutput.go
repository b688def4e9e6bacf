package steps

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/prompt"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/text"
)

// readOutput runs the built-in tool. A page is sized so that the model sees all of it.
func readOutput(d *draft.Draft, step reins.Step) (string, error) {
	call, err := bind(d, step, registry.ReadOutput())
	if err != nil {
		return "", err
	}
	id, _ := call.Args["step"].(string)
	search, _ := call.Args["search"].(string)
	offset, _ := call.Args["offset"].(int64)
	stream, _ := call.Args["stream"].(string)
	const footerTokens = 30
	tokens := max(prompt.OutputTokens(d.Agent, d.Status)-footerTokens, footerTokens)

	sources := outputs(d, id, stream)
	switch {
	case id == "" && search == "":
		return "", errors.New("give a step to read, or a text to search for")
	case id != "" && len(sources) == 0:
		return "", fmt.Errorf("no step %q has a result yet", text.Clip(id, 63))
	case search != "":
		return searchOutputs(sources, search, int(offset), tokens), nil
	}
	content := sources[0].read()
	if offset > int64(len(content)) {
		return "", fmt.Errorf("the output has only %d bytes", len(content))
	}
	rest := text.Tail(content, len(content)-int(offset))
	page := prompt.Head(rest, tokens)
	if left := len(rest) - len(page); left > 0 {
		return fmt.Sprintf("%s\n[%d more bytes from offset %d]", page, left, len(content)-left), nil
	}
	return page, nil
}

type output struct {
	step string
	read func() string
}

func outputs(d *draft.Draft, id, stream string) []output {
	var found []output
	for i := range d.Status.Steps {
		step := &d.Status.Steps[i]
		if step.Result != nil && step.Done() && (step.ID == id || (id == "" && step.Tool != reins.ReadOutputTool)) {
			found = append(found, output{step.ID, func() string {
				result, _ := d.Read.Result(step)
				if stream == "stderr" {
					return result.Stderr
				}
				return result.Stdout
			}})
		}
	}
	return found
}

// searchOutputs lists the lines that contain a text, in any letter case, each with its offset.
func searchOutputs(sources []output, search string, from, tokens int) string {
	const context = 150
	pattern := regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(text.Head(search, 500), "")))
	var page strings.Builder
	for _, source := range sources {
		content := source.read()
		for at := min(from, len(content)); at < len(content); {
			match := pattern.FindStringIndex(content[at:])
			if match == nil {
				break
			}
			before := text.Tail(content[:at+match[0]], context)
			before = before[strings.LastIndexByte(before, '\n')+1:]
			after, _, _ := strings.Cut(text.Head(content[at+match[1]:], context), "\n")
			start, end := at+match[0]-len(before), at+match[1]+len(after)
			line := fmt.Sprintf("%s@%d: %s\n", source.step, start, content[start:end])
			tokens -= prompt.Estimate(line)
			if tokens < 0 && page.Len() > 0 {
				return fmt.Sprintf("%s[more in step %s from offset %d]", page.String(), source.step, start)
			}
			page.WriteString(line)
			at = max(end, at+1)
		}
	}
	return cmp.Or(page.String(), "No line contains that text.")
}
