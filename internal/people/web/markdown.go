package web

import (
	"bytes"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/artifact"
)

// maxMarkdownBytes bounds the parser's work. A longer answer is a tool's output, and is shown as it is.
const maxMarkdownBytes = 32 << 10

// converter knows no HTML, so that tags stay text: <none> is what kubectl prints for an empty column.
var converter = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), is(parser.NewHTMLBlockParser()))...),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1), util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewAutoLinkParser(), 3), util.Prioritized(boldOnly{parser.NewEmphasisParser()}, 4),
		),
		parser.WithASTTransformers(util.Prioritized(tameLinks{}, 0)),
	)),
	goldmark.WithRendererOptions(html.WithWriter(literal{html.DefaultWriter})),
	goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
)

// boldOnly takes only ** at the edge of a word for emphasis, so that /var/log/*/app*.log and __init__ keep their characters.
type boldOnly struct{ parser.InlineParser }

func (b boldOnly) Parse(parent ast.Node, block text.Reader, context parser.Context) ast.Node {
	line, _ := block.PeekLine()
	rest, double := bytes.CutPrefix(line, []byte("**"))
	before := block.PrecendingCharacter()
	after, _ := utf8.DecodeRune(rest)
	inWord := func(r rune) bool { return r < utf8.RuneSelf && util.IsAlphaNumeric(byte(r)) }
	if !double || strings.ContainsAny(string([]rune{before, after}), "*/") || inWord(before) && inWord(after) {
		return nil
	}
	return b.InlineParser.Parse(parent, block, context)
}

// literal leaves backslashes and entities as they were written.
type literal struct{ html.Writer }

func (l literal) Write(out util.BufWriter, source []byte) { l.RawWrite(out, source) }

func is(value any) func(util.PrioritizedValue) bool {
	return func(entry util.PrioritizedValue) bool { return entry.Value == value }
}

// markdown draws untrusted Markdown.
func markdown(source string) template.HTML {
	var out strings.Builder
	source = view.Safe(source)
	if len(source) > maxMarkdownBytes || converter.Convert([]byte(source), &out) != nil {
		return verbatim(source)
	}
	// An HTML entity in a link can spell a control character, so the output is made safe too.
	return template.HTML(view.Safe(out.String()))
}

func verbatim(source string) template.HTML {
	return template.HTML("<pre>" + template.HTMLEscapeString(view.Safe(source)) + "</pre>")
}

var (
	fenced     = regexp.MustCompile("(?s)```.*?```")
	expression = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
)

// isProse reports whether a model or a person wrote a task's answer. If the answer is put together from the output
// of Tools, outside any code fence, it is not Markdown.
func isProse(task *reins.AgentTask, read artifact.Reader) bool {
	steps := task.Status.Steps
	at := slices.IndexFunc(steps, func(step reins.StepStatus) bool { return step.Type == reins.StepStop && step.Succeeded() })
	if at < 0 {
		return slices.ContainsFunc(task.Status.Calls, func(call reins.ModelCall) bool { return call.Purpose == reins.PurposeSummary && call.Error == nil })
	}
	stop, err := read.Planned(&steps[at])
	expressions := strings.Join(expression.FindAllString(fenced.ReplaceAllString(stop.Message, ""), -1), " ")
	return err == nil && !slices.ContainsFunc(steps, func(step reins.StepStatus) bool {
		return step.Type == reins.StepToolCall && strings.Contains(expressions, step.ID)
	})
}

var webAddress = regexp.MustCompile(`(?i)^https?://`)

// tameLinks makes images links, since loading one would send its address out unasked, and leaves only
// links to the web.
type tameLinks struct{}

func (tameLinks) Transform(document *ast.Document, reader text.Reader, _ parser.Context) {
	targets := map[ast.Node][]byte{}
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Link:
			targets[node] = node.Destination
		case *ast.Image:
			targets[node] = node.Destination
		case *ast.AutoLink:
			targets[node] = node.URL(reader.Source())
		}
		return ast.WalkContinue, nil
	})
	for node, target := range targets {
		var tame ast.Node = ast.NewEmphasis(1)
		if webAddress.Match(target) {
			link := ast.NewLink()
			link.Destination, link.Title = target, target
			link.SetAttributeString("target", "_blank")
			link.SetAttributeString("rel", "noopener noreferrer")
			tame = link
		}
		if !node.HasChildren() {
			tame.AppendChild(tame, ast.NewString(target))
		}
		for node.HasChildren() {
			tame.AppendChild(tame, node.FirstChild())
		}
		node.Parent().ReplaceChild(node.Parent(), node, tame)
	}
}
