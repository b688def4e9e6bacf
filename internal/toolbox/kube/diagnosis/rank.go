package diagnosis

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// recentChange is how long a rollout raises the findings of its workload.
const recentChange = 24 * time.Hour

// Problem is a finding, with the findings that it explains.
type Problem struct {
	*Finding
	Effects []*Finding
	// Related is true if the graph leads to it from a subject, and Path says how.
	Related bool
	Path    []string

	score, hops int
}

// Rank folds symptoms under their causes, and puts first what best explains the subjects. With no subject,
// every object is one.
func (g *Graph) Rank(findings Findings, subjects []Ref) []*Problem {
	reached := g.reachable(subjects)
	explain := explainer{g, findings, map[Ref]*Finding{}}
	problems := map[*Finding]*Problem{}
	var all []*Problem
	problemOf := func(f *Finding) *Problem {
		if problems[f] == nil {
			way, related := reached[f.Object]
			problems[f] = &Problem{Finding: f, Related: related || len(subjects) == 0, Path: way.path, score: int(f.Weight)*10 - way.cost, hops: way.hops}
			if g.recentRollout(f.Object) != nil {
				problems[f].score += 3
			}
			all = append(all, problems[f])
		}
		return problems[f]
	}
	for _, object := range slices.SortedFunc(maps.Keys(findings), Ref.Compare) {
		root := explain.best(object)
		_, related := reached[object]
		for _, f := range findings[object] {
			switch folds := f != root && f.Weight > Hint && (f.Weight < Fault || f.Weight < root.Weight && root.Object == object); {
			case !folds:
				problemOf(f)
			// Other victims of the subject's cause would only crowd the account of it.
			case related || len(subjects) == 0 || !problemOf(root).Related:
				problemOf(root).Effects = append(problemOf(root).Effects, f)
			}
		}
	}
	for _, p := range all {
		// From the cause back towards the subject.
		slices.SortStableFunc(p.Effects, func(a, b *Finding) int {
			return cmp.Or(int(b.Weight-a.Weight), reached[b.Object].hops-reached[a.Object].hops)
		})
	}
	slices.SortStableFunc(all, func(a, b *Problem) int {
		return cmp.Or(compareBools(b.Related, a.Related), compareBools(b.Weight > Hint, a.Weight > Hint), b.score-a.score, a.hops-b.hops, len(b.Effects)-len(a.Effects))
	})
	return all
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (g *Graph) recentRollout(object Ref) *Rollout {
	if w := g.Workload(object); w != nil && w.Detail != nil && w.Detail.Rollout != nil && g.Now.Sub(w.Detail.Rollout.Time) < recentChange {
		return w.Detail.Rollout
	}
	return nil
}

type explainer struct {
	*Graph
	findings Findings
	known    map[Ref]*Finding
}

// best returns the finding that explains an object's trouble: its own if that is conclusive, or else the best of
// those that it depends on. It returns nil if there is none.
func (e explainer) best(object Ref) *Finding {
	if f, visited := e.known[object]; visited {
		return f
	}
	var own *Finding
	if e.findings.Unhealthy(object) {
		own = e.findings[object][0]
	}
	// An object that is reached again through a cycle explains nothing more.
	e.known[object] = nil
	best := own
	for _, next := range e.edges(object) {
		if own != nil && own.Weight >= Fault || !next.explains {
			continue
		}
		if theirs := e.best(next.to); theirs != nil && (best == nil || theirs.Weight > best.Weight || best == own && theirs.Weight == own.Weight) {
			best = theirs
		}
	}
	e.known[object] = best
	return best
}
