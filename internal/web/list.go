package web

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/desk"
)

const pageRows = 50

type listView struct {
	// Agents are those that the person can ask.
	Agents      []client.ObjectKey
	Inbox, Rows []*desk.Row
	Search      string
	Phase       reins.Phase
	Filters     []filter
	// First and Last count from 1 among the Matches.
	First, Last, Matches, Total int
	Newer, Older                string
}

// filter is a link to the tasks of one phase, or of all.
type filter struct {
	Phase reins.Phase
	Count int
	Link  string
}

func (s *Server) serveList(w http.ResponseWriter, r *http.Request) {
	fill := func(_ context.Context, p *page, rows []*desk.Row) {
		p.Title, p.List = "Tasks", newListView(rows, r.URL.Query())
		p.List.Agents = s.offers.agents()
		if p.List.Search == "" && p.List.Phase == "" && p.List.First == 1 {
			p.List.Inbox = rows[:p.Waiting]
		}
	}
	if wantsStream(r) {
		s.stream(w, r, fill, nil, nil)
	} else {
		s.servePage(w, r, fill)
	}
}

func newListView(rows []*desk.Row, query url.Values) *listView {
	v := &listView{Search: query.Get("q"), Phase: reins.Phase(query.Get("phase")), Total: len(rows)}
	link := func(phase reins.Phase, from int) string {
		return "?" + url.Values{"q": {v.Search}, "phase": {string(phase)}, "from": {strconv.Itoa(from)}}.Encode()
	}
	search := desk.NewSearch(v.Search)
	counts, found := map[reins.Phase]int{}, 0
	matches := make([]*desk.Row, 0, len(rows))
	for _, row := range rows {
		if !search.Finds(row) {
			continue
		}
		found++
		counts[row.Phase]++
		if v.Phase == "" || v.Phase == row.Phase {
			matches = append(matches, row)
		}
	}
	counts[""] = found
	for _, phase := range []reins.Phase{
		"", reins.PhaseWaitingHuman, reins.PhaseRunning, reins.PhasePending, reins.PhaseFailed, reins.PhaseSucceeded, reins.PhaseCancelled,
	} {
		if counts[phase] > 0 || phase == v.Phase || phase == "" {
			v.Filters = append(v.Filters, filter{phase, counts[phase], link(phase, 0)})
		}
	}

	from, _ := strconv.Atoi(query.Get("from"))
	if from < 0 || from >= len(matches) {
		from = 0
	}
	v.First, v.Last, v.Matches = from+1, min(from+pageRows, len(matches)), len(matches)
	v.Rows = matches[from:v.Last]
	if from > 0 {
		v.Newer = link(v.Phase, max(from-pageRows, 0))
	}
	if v.Last < len(matches) {
		v.Older = link(v.Phase, v.Last)
	}
	return v
}
