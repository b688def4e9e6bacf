package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
)

// The measures of the graph, in pixels.
const (
	nodeWidth, nodeHeight = 164, 46
	turnWidth             = 64
	gapX, gapY            = 34, 10
	margin                = 4
)

// graph is a plan laid out from left to right.
type graph struct {
	Width, Height int
	Nodes         []*node
	Edges         []edge
}

// node is a step. One with no Step stands for the model's turn before a round.
type node struct {
	Step          *reins.StepStatus
	Label, Detail string
	X, Y, Width   int

	column  int
	after   []*node
	placed  bool
	awaited bool
}

type edge struct {
	Path  string
	Phase reins.Phase
}

func newGraph(task *reins.AgentTask) graph {
	var g graph
	var ends []*node
	for _, steps := range view.Rounds(task.Status.Steps) {
		var start []*node
		if len(ends) > 0 || len(task.Spec.Plan) == 0 {
			start = []*node{{Label: "model", Width: turnWidth, after: ends}}
		}
		round := linkRound(steps, start)
		ends = slices.DeleteFunc(slices.Clone(round), func(n *node) bool { return n.awaited })
		g.Nodes = slices.Concat(g.Nodes, start, round)
	}
	g.place()
	return g
}

// linkRound joins the steps of one round. A step that waits for none of them follows start, and a Stop follows all.
func linkRound(steps []reins.StepStatus, start []*node) []*node {
	nodes, byID := make([]*node, len(steps)), map[string]*node{}
	for i := range steps {
		step := &steps[i]
		nodes[i] = &node{
			Step: step, Width: nodeWidth,
			Label: ansi.Truncate(view.Line(step.ID), 16, "…"), Detail: ansi.Truncate(view.Line(cmp.Or(step.Tool, string(step.Type))), 20, "…"),
		}
		byID[step.ID] = nodes[i]
	}
	for _, n := range nodes {
		for _, id := range n.Step.DependsOn {
			if earlier := byID[id]; earlier != nil && n.Step.Type != reins.StepStop {
				n.after, earlier.awaited = append(n.after, earlier), true
			}
		}
	}
	last := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.awaited || n.Step.Type == reins.StepStop })
	for _, n := range nodes {
		if n.Step.Type == reins.StepStop {
			n.after = last
			for _, earlier := range last {
				earlier.awaited = true
			}
		}
		if len(n.after) == 0 {
			n.after = start
		}
	}
	return nodes
}

// depth is the length of the longest path to a node.
func (n *node) depth() int {
	if !n.placed {
		n.placed = true
		for _, earlier := range n.after {
			n.column = max(n.column, earlier.depth()+1)
		}
	}
	return n.column
}

func (g *graph) place() {
	var columns [][]*node
	tallest := 0
	for _, n := range g.Nodes {
		for len(columns) <= n.depth() {
			columns = append(columns, nil)
		}
		columns[n.column] = append(columns[n.column], n)
		tallest = max(tallest, len(columns[n.column]))
	}
	// Short columns are centred within what the panel shows without scrolling.
	const visibleRows = 6
	g.Width, g.Height = margin, tallest*(nodeHeight+gapY)-gapY+2*margin
	for _, column := range columns {
		top, width := margin+max(min(tallest, visibleRows)-len(column), 0)*(nodeHeight+gapY)/2, 0
		for row, n := range column {
			n.X, n.Y, width = g.Width, top+row*(nodeHeight+gapY), max(width, n.Width)
		}
		g.Width += width + gapX
	}
	g.Width += margin - gapX

	for _, to := range g.Nodes {
		for _, from := range to.after {
			x1, y1, x2, y2 := from.X+from.Width, from.Y+nodeHeight/2, to.X, to.Y+nodeHeight/2
			// An edge keeps to its own row until the last gap, where it cannot be taken for another node's.
			line := edge{Path: fmt.Sprintf("M%d %dH%dC%d %d %d %d %d %d", x1, y1, x2-gapX, x2-gapX/2, y1, x2-gapX/2, y2, x2, y2)}
			if to.Step != nil {
				line.Phase = to.Step.Phase
			}
			g.Edges = append(g.Edges, line)
		}
	}
}
