package yamledit

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const bom = "\ufeff"

// source is YAML text with its nodes. The parser tells where a node begins; source works out where it ends.
type source struct {
	text string
	// lines has the offset of each line.
	lines   []int
	newline string
	roots   []*yaml.Node
	values  []any
}

var lineBreak = regexp.MustCompile("\r\n|[\n\r\u0085\u2028\u2029]")

func parse(text string) (*source, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("it is not UTF-8")
	}
	body := strings.TrimPrefix(text, bom)
	s := &source{text: text, lines: []int{len(text) - len(body)}, newline: "\n"}
	for _, at := range lineBreak.FindAllStringIndex(text, -1) {
		s.lines = append(s.lines, at[1])
	}
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		s.newline = "\r\n"
	}
	for decoder := yaml.NewDecoder(strings.NewReader(body)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return s, nil
		} else if err != nil {
			return nil, err
		}
		// The library refuses aliases that loop or explode, which decode would follow.
		if err := document.Decode(new(any)); err != nil {
			return nil, err
		}
		s.roots, s.values = append(s.roots, document.Content[0]), append(s.values, decode(document.Content[0]))
	}
}

// Documents returns the value of each document of a file, as encoding/json would give it.
func Documents(text string) ([]any, error) {
	s, err := parse(text)
	if err != nil {
		return nil, err
	}
	return s.values, nil
}

func decode(node *yaml.Node) any {
	switch node.Kind {
	case yaml.AliasNode:
		return decode(node.Alias)
	case yaml.SequenceNode:
		list := []any{}
		for _, item := range node.Content {
			list = append(list, decode(item))
		}
		return list
	case yaml.MappingNode:
		return decodeMapping(node)
	}
	var number float64
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return nil
	case tag == "!!bool":
		return strings.EqualFold(node.Value, "true")
	case (tag == "!!int" || tag == "!!float") && node.Decode(&number) == nil:
		return number
	}
	return node.Value
}

func decodeMapping(node *yaml.Node) map[string]any {
	object := map[string]any{}
	var merged []any
	for i := 0; i < len(node.Content); i += 2 {
		value := decode(node.Content[i+1])
		if list, isList := value.([]any); node.Content[i].ShortTag() != "!!merge" {
			object[node.Content[i].Value] = value
		} else if isList {
			merged = list
		} else {
			merged = []any{value}
		}
	}
	for _, other := range merged {
		fields, _ := other.(map[string]any)
		for key, value := range fields {
			if _, set := object[key]; !set {
				object[key] = value
			}
		}
	}
	return object
}

// begin is the offset of a node, or of its anchor or tag.
func (s *source) begin(node *yaml.Node) int {
	at := s.lines[min(node.Line, len(s.lines))-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(s.text[at:])
		at += size
	}
	return at
}

var (
	properties   = regexp.MustCompile(`^([&!]\S*\s+)*`)
	doubleQuoted = regexp.MustCompile(`^(?s)"([^"\\]|\\.)*"`)
	singleQuoted = regexp.MustCompile(`^'([^']|'')*'`)
	flowClosing  = regexp.MustCompile(`^([\s,:]|#.*)*[\]}]`)
	keyColon     = regexp.MustCompile(`^\s*:?`)
	comments     = regexp.MustCompile(`^(\s|#.*)*`)
)

// start is the offset of a node's own text, after any anchor or tag.
func (s *source) start(node *yaml.Node) int { return s.after(properties, s.begin(node)) }

func (s *source) after(pattern *regexp.Regexp, at int) int {
	return at + len(pattern.FindString(s.text[at:]))
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

func isBlockScalar(node *yaml.Node) bool { return node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// isBlank is true of the null that is written as nothing.
func isBlank(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Value == "" && node.Style == 0
}

func (s *source) end(node *yaml.Node) int {
	at := s.start(node)
	switch {
	case node.Kind == yaml.AliasNode:
		return at + len("*"+node.Value)
	case node.Kind != yaml.ScalarNode:
		if at++; len(node.Content) > 0 {
			at = s.endOfChild(node, len(node.Content)-1)
		}
		if isFlow(node) {
			return s.after(flowClosing, at)
		}
		return at
	case node.Style&yaml.DoubleQuotedStyle != 0:
		return s.after(doubleQuoted, at)
	case node.Style&yaml.SingleQuotedStyle != 0:
		return s.after(singleQuoted, at)
	case isBlockScalar(node):
		at = s.endOfLine(at)
	}
	// The other styles have no escapes, so their words stand in the text as they are.
	for word := range strings.FieldsSeq(node.Value) {
		at += max(strings.Index(s.text[at:], word), 0) + len(word)
	}
	if at = min(at, len(s.text)); isBlockScalar(node) {
		return s.endOfLine(at)
	}
	return at
}

func (s *source) endOfChild(parent *yaml.Node, i int) int {
	if child := parent.Content[i]; isBlank(child) && parent.Kind == yaml.MappingNode {
		return s.after(keyColon, s.end(parent.Content[i-1]))
	} else if isBlank(child) {
		return s.begin(child)
	}
	return s.end(parent.Content[i])
}

func (s *source) endOfLine(at int) int {
	if n := strings.IndexAny(s.text[at:], "\r\n"); n >= 0 {
		return at + n
	}
	return len(s.text)
}

func (s *source) nextLine(at int) int {
	if n := strings.IndexByte(s.text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(s.text)
}

func (s *source) startOfLine(at int) int {
	return max(strings.LastIndexByte(s.text[:at], '\n')+1, s.lines[0])
}

func (s *source) beginsLine(at int) bool {
	return strings.TrimSpace(s.text[s.startOfLine(at):at]) == ""
}

// indentOf is the white space that puts a new line's text under an offset.
func (s *source) indentOf(at int) string {
	if s.beginsLine(at) {
		return s.text[s.startOfLine(at):at]
	}
	return strings.Repeat(" ", at-s.startOfLine(at))
}

func (s *source) splice(from, to int, with string) string {
	return s.text[:from] + with + s.text[max(from, to):]
}
