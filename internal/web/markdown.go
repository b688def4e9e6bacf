package web

import (
	"html/template"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"reins.dev/reins/internal/view"
)

// maxMarkdownBytes bounds the parser's work. A longer answer is a tool's output, and is shown as it is.
const maxMarkdownBytes = 32 << 10

// converter knows no HTML, so that tags stay text: <none> is what kubectl prints for an empty column.
var converter = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), is(parser.NewHTMLBlockParser()))...),
		parser.WithInlineParsers(slices.DeleteFunc(parser.DefaultInlineParsers(), is(parser.NewRawHTMLParser()))...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithASTTransformers(util.Prioritized(tameLinks{}, 0)),
	)),
	goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
)

func is(value any) func(util.PrioritizedValue) bool {
	return func(entry util.PrioritizedValue) bool { return entry.Value == value }
}

// markdown draws untrusted Markdown.
func markdown(source string) template.HTML {
	var out strings.Builder
	source = view.Safe(source)
	if len(source) > maxMarkdownBytes || converter.Convert([]byte(source), &out) != nil {
		return template.HTML("<pre>" + template.HTMLEscapeString(source) + "</pre>")
	}
	// An HTML entity can spell a control character, so the output is made safe too.
	return template.HTML(view.Safe(out.String()))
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
