package web

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
)

const pageRows = 50

type listView struct {
	// Archive is true for the archive's tasks, and Trouble says why they cannot be listed.
	Archive bool
	Trouble error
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
	query := r.URL.Query()
	var archived *listView
	if query.Has("archive") {
		// This reads the archive's whole index, so it is not done again as the page changes.
		archived = s.newArchiveView(r.Context(), query)
	}
	fill := func(_ context.Context, p *page, rows []*desk.Row) {
		if p.Title, p.List = "Archive", archived; archived != nil {
			return
		}
		p.Title, p.List = "Tasks", newListView(rows, query)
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

// listedPhases are in the order of their filters. The first stands for all.
var listedPhases = []reins.Phase{
	"", reins.PhaseWaitingHuman, reins.PhaseRunning, reins.PhasePending, reins.PhaseFailed, reins.PhaseSucceeded, reins.PhaseCancelled,
}

func newListView(rows []*desk.Row, query url.Values) *listView {
	v := &listView{Search: query.Get("q"), Phase: reins.Phase(query.Get("phase")), Total: len(rows)}
	search, counts := desk.NewSearch(v.Search), make([]int, len(listedPhases))
	matches := make([]*desk.Row, 0, len(rows))
	for _, row := range rows {
		if !search.Finds(row) {
			continue
		}
		counts[0]++
		if at := slices.Index(listedPhases, row.Phase); at > 0 {
			counts[at]++
		}
		if v.Phase == "" || v.Phase == row.Phase {
			matches = append(matches, row)
		}
	}
	for i, phase := range listedPhases {
		if counts[i] > 0 || phase == v.Phase || phase == "" {
			v.Filters = append(v.Filters, filter{phase, counts[i], v.link(phase, 0)})
		}
	}
	v.turnTo(offset(query), matches, len(matches))
	return v
}

func (s *Server) newArchiveView(ctx context.Context, query url.Values) *listView {
	ctx, cancel := context.WithTimeout(ctx, actionTimeout)
	defer cancel()
	v, search := &listView{Archive: true, Search: query.Get("q")}, desk.NewSearch(query.Get("q"))
	rows, matches, err := s.desk.ArchivedRows(ctx, s.Namespace, offset(query)+pageRows, func(row desk.Row) bool { return search.Finds(&row) })
	first := make([]*desk.Row, len(rows))
	for i := range rows {
		first[i] = &rows[i]
	}
	v.turnTo(offset(query), first, matches)
	v.Trouble = desk.Plain(err)
	return v
}

func offset(query url.Values) int {
	from, _ := strconv.ParseInt(query.Get("from"), 10, 32)
	return max(int(from), 0)
}

// turnTo chooses one page from the first of so many matches.
func (v *listView) turnTo(from int, first []*desk.Row, matches int) {
	if from >= len(first) {
		from = 0
	}
	v.First, v.Last, v.Matches = from+1, min(from+pageRows, len(first)), matches
	v.Rows = first[from:v.Last]
	if from > 0 {
		v.Newer = v.link(v.Phase, max(from-pageRows, 0))
	}
	if v.Last < matches {
		v.Older = v.link(v.Phase, v.Last)
	}
}

func (v *listView) link(phase reins.Phase, from int) string {
	query := url.Values{"q": {v.Search}, "phase": {string(phase)}, "from": {strconv.Itoa(from)}}
	if v.Archive {
		query.Set("archive", "")
	}
	return "?" + query.Encode()
}
