package yamledit

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxSplices bounds the insertions and removals that one call makes.
const maxSplices = 200

var errLayout = errors.New("its layout does not allow that edit")

// Set changes one part of one document of a file, as With does to a value. An alias follows its anchor, so other
// parts may change with it.
func Set(text string, document int, path Path, part any) (string, error) {
	// Each round makes the first splice that is needed, and reads the result back.
	for range maxSplices {
		s, err := parse(text)
		if err != nil {
			return "", err
		}
		if document >= len(s.roots) || isBlank(s.roots[document]) {
			return s.fill(document, With(nil, path, part))
		}
		old := s.values[document]
		if at := slices.Index(path, Step(Inner{})); at >= 0 {
			inner, _ := Get(old, path[:at]).(string)
			if part, err = Set(inner, 0, path[at+1:], part); err != nil {
				return "", err
			}
			path = path[:at]
		}
		wanted := With(old, path, part)
		if reflect.DeepEqual(old, wanted) {
			return text, nil
		}
		root := s.roots[document]
		e := editor{source: s, json: isFlow(root) && len(root.Content) > 0 && s.text[s.start(root.Content[0])] != '\'' && root.Content[0].Style != 0}
		if text = e.mend(nil, 0, root, old, wanted); text == s.text {
			break
		}
	}
	return "", errLayout
}

// fill writes the last document of a file that has only comments there.
func (s *source) fill(document int, value any) (string, error) {
	if document < len(s.roots)-1 || value == nil {
		return "", errLayout
	}
	text := s.text
	if strings.TrimPrefix(text, bom) != "" && !strings.HasSuffix(text, "\n") {
		text += s.newline
	}
	return text + strings.ReplaceAll(Encode(value)+"\n", "\n", s.newline), nil
}

type editor struct {
	*source
	// json is true if new text must be JSON.
	json bool
}

// mend returns the text after the first splice that brings a node, which is child i of parent, nearer to what is wanted.
func (e editor) mend(parent *yaml.Node, i int, node *yaml.Node, old, wanted any) string {
	object, _ := wanted.(map[string]any)
	list, _ := wanted.([]any)
	text, isText := wanted.(string)
	switch {
	case node.Kind == yaml.MappingNode && len(node.Content) > 0 && len(object) > 0:
		return e.mendMapping(node, old.(map[string]any), object)
	case node.Kind == yaml.SequenceNode && len(node.Content) > 0 && len(list) > 0:
		return e.mendList(node, old.([]any), list)
	case node.Style&yaml.LiteralStyle != 0 && isText && fitsBlock.MatchString(node.Value) && fitsBlock.MatchString(text) && !strings.Contains(text, "\r") &&
		strings.HasSuffix(text, "\n") == strings.HasSuffix(node.Value, "\n"):
		return e.mendLiteral(node, text)
	case parent == nil && !e.json:
		return e.splice(e.start(node), e.end(node), e.indented(Encode(wanted), ""))
	case parent != nil && parent.Kind == yaml.MappingNode && !isFlow(parent):
		return e.replaceField(parent.Content[i-1], node, e.endOfChild(parent, i), wanted)
	case parent != nil && isBlank(node):
		end := e.endOfChild(parent, i)
		return e.splice(end, end, " "+inline(wanted, e.json))
	}
	return e.splice(e.start(node), e.end(node), inStyleOf(node, wanted, parent == nil || isFlow(parent), e.json))
}

func (e editor) mendMapping(node *yaml.Node, old, wanted map[string]any) string {
	own := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		own[node.Content[i].Value] = i
	}
	for _, key := range orderedKeys(wanted) {
		if was, had := old[key]; had && reflect.DeepEqual(was, wanted[key]) {
			continue
		}
		if i, isOwn := own[key]; isOwn {
			return e.mend(node, i+1, node.Content[i+1], old[key], wanted[key])
		}
		return e.insert(node, len(node.Content), map[string]any{key: wanted[key]})
	}
	for _, key := range orderedKeys(old) {
		_, stays := wanted[key]
		if i, isOwn := own[key]; isOwn && !stays {
			return e.remove(node, i, i+1)
		}
	}
	return e.text
}

func (e editor) mendList(node *yaml.Node, old, wanted []any) string {
	i := 0
	for i < min(len(old), len(wanted)) && reflect.DeepEqual(old[i], wanted[i]) {
		i++
	}
	switch {
	case len(wanted) > len(old):
		return e.insert(node, i, wanted[i:i+1])
	case len(wanted) < len(old):
		return e.remove(node, i, i)
	}
	return e.mend(node, i, node.Content[i], old[i], wanted[i])
}

// mendLiteral rewrites only the lines of a | block that differ.
func (e editor) mendLiteral(node *yaml.Node, wanted string) string {
	at := e.nextLine(e.start(node))
	written := strings.Split(e.text[at:e.end(node)], "\n")
	old := strings.Split(strings.TrimSuffix(node.Value, "\n"), "\n")
	if len(written) != len(old) {
		return e.text
	}
	indent := written[0][:len(written[0])-len(strings.TrimLeft(written[0], " "))]
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSuffix(wanted, "\n"), "\n") {
		if same := slices.Index(old, line); same >= 0 {
			line = strings.TrimSuffix(written[same], "\r")
		} else if line != "" {
			line = indent + line
		}
		lines = append(lines, line)
	}
	return e.splice(at, e.end(node), strings.Join(lines, e.newline))
}

// indented puts an indent before each line but the first.
func (e editor) indented(text, indent string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" {
			lines[i] = indent + lines[i]
		}
	}
	return strings.Join(lines, e.newline)
}

// replaceField gives a field of a block mapping another value, and keeps its anchor and the comment on its line.
func (e editor) replaceField(key, node *yaml.Node, end int, wanted any) string {
	head, body, tall := strings.Cut(strings.TrimPrefix(Encode(map[string]any{"k": wanted}), "k:"), "\n")
	isBlock := isBlockScalar(node) || len(node.Content) > 0 && !isFlow(node)
	if !tall && !isBlock && !isBlank(node) {
		return e.splice(e.start(node), end, inStyleOf(node, wanted, false, false))
	}
	if node.Anchor != "" {
		head = " &" + node.Anchor + head
	}
	if tall {
		body = e.indented("\n"+body, e.indentOf(e.begin(key)))
	}
	colon := e.after(keyColon, e.end(key))
	if !isBlock {
		head += e.text[end:e.endOfLine(end)]
	} else if _, comment, found := strings.Cut(e.text[colon:e.endOfLine(colon)], " #"); found {
		head += " #" + comment
	}
	return e.splice(colon, e.endOfLine(end), head+body)
}

// entryStart is where child i of a collection begins: at its key, or at its dash.
func (e editor) entryStart(node *yaml.Node, i int) int {
	at := e.begin(node.Content[i])
	if node.Kind == yaml.SequenceNode && !isFlow(node) {
		// Only comments stand between the previous item and the dash.
		from := e.start(node)
		if i > 0 {
			from = e.endOfChild(node, i-1)
		}
		return min(at, e.after(comments, from))
	}
	return at
}

// insert puts the one field or item of entry before child i.
func (e editor) insert(node *yaml.Node, i int, entry any) string {
	first := e.entryStart(node, 0)
	gap := e.newline + e.indentOf(first)
	text := e.indented(Encode(entry), e.indentOf(first))
	if isFlow(node) {
		if !e.beginsLine(first) {
			gap = " "
		}
		text = inline(entry, e.json)
		gap, text = ","+gap, text[1:len(text)-1]
	}
	if i == 0 {
		return e.splice(first, first, text+gap)
	}
	at := e.endOfChild(node, i-1)
	if !isFlow(node) {
		at = e.endOfLine(at)
	}
	return e.splice(at, at, gap+text)
}

// remove takes out the children from first to last, which are one field or one item.
func (e editor) remove(node *yaml.Node, first, last int) string {
	from, to := e.entryStart(node, first), e.endOfChild(node, last)
	switch {
	case !isFlow(node) && e.beginsLine(from):
		return e.splice(e.startOfLine(from), e.nextLine(to), "")
	case last+1 < len(node.Content):
		return e.splice(from, e.entryStart(node, last+1), "")
	case first > 0:
		return e.splice(e.endOfChild(node, first-1), to, "")
	}
	return e.text
}
