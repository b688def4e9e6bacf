package expr

import "strings"

// Part is a piece of a template: literal text, or the source of an expression.
type Part struct {
	Text       string
	Expression bool
	unclosed   bool
}

// Split cuts a template at its {{ }}. From a "{{" that is never closed, the rest is one expression,
// which will not compile. To write two braces, use {{ "{{" }}.
func Split(template string) []Part {
	var parts []Part
	for template != "" {
		before, after, found := strings.Cut(template, "{{")
		if before != "" {
			parts = append(parts, Part{Text: before})
		}
		if !found {
			break
		}
		end := closing(after)
		if end < 0 {
			return append(parts, Part{Text: "{{" + after, Expression: true, unclosed: true})
		}
		parts = append(parts, Part{Text: after[:end], Expression: true})
		template = after[end+len("}}"):]
	}
	return parts
}

// closing finds the "}}" that ends an expression, passing over string and map literals.
func closing(source string) int {
	depth := 0
	for i := 0; i < len(source); i++ {
		switch source[i] {
		case '"', '\'':
			i = StringEnd(source, i) - 1
		case '{':
			depth++
		case '}':
			if depth == 0 && strings.HasPrefix(source[i:], "}}") {
				return i
			}
			depth = max(depth-1, 0)
		}
	}
	return -1
}

// StringEnd returns the index just past the string literal whose quote is at start.
func StringEnd(source string, start int) int {
	raw := start > 0 && (source[start-1] == 'r' || source[start-1] == 'R')
	for i := start + 1; i < len(source); i++ {
		if source[i] == '\\' && !raw {
			i++
		} else if source[i] == source[start] {
			return i + 1
		}
	}
	return len(source)
}

// Whole returns the expression that is the whole of a template, if there is one.
func Whole(template string) (string, bool) {
	if parts := Split(template); len(parts) == 1 && parts[0].Expression {
		return parts[0].Text, true
	}
	return "", false
}

// IsTemplate reports whether s holds an expression.
func IsTemplate(s string) bool { return strings.Contains(s, "{{") }

// Escape returns the template that renders as s.
func Escape(s string) string { return strings.ReplaceAll(s, "{{", `{{ "{{" }}`) }

// Source returns the part as it stands in a template.
func (p Part) Source() string {
	if !p.Expression || p.unclosed {
		return p.Text
	}
	return "{{" + p.Text + "}}"
}
