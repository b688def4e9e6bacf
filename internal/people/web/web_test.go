package web

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/html"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
)

func TestGuard(t *testing.T) {
	handler := guard("127.0.0.1:7", "/secret", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) }))
	for _, tc := range []struct {
		method, url, header, value string
		allowed                    bool
	}{
		{"GET", "http://127.0.0.1:7/secret/x", "", "", true},
		{"GET", "http://localhost:7/secret/x", "", "", true},
		{"POST", "http://127.0.0.1:7/secret/x", "Sec-Fetch-Site", "same-origin", true},
		{"GET", "http://127.0.0.1:7/", "", "", false},
		{"GET", "http://127.0.0.1:7/secrets/x", "", "", false},
		{"GET", "http://rebound.example:7/secret/x", "", "", false},
		{"POST", "http://127.0.0.1:7/secret/x", "Sec-Fetch-Site", "same-site", false},
		{"POST", "http://127.0.0.1:7/secret/x", "Origin", "http://127.0.0.1:8", false},
	} {
		request, reply := httptest.NewRequestWithContext(t.Context(), tc.method, tc.url, nil), httptest.NewRecorder()
		request.Header.Set(tc.header, tc.value)
		handler.ServeHTTP(reply, request)
		if allowed := reply.Body.String() == "/x"; allowed != tc.allowed {
			t.Errorf("%+v: got %d %s", tc, reply.Code, reply.Body)
		}
	}
}

var markdownCases = map[string]string{
	"**bold** `code`":                                   "<strong>bold</strong> <code>code</code>",
	"<script>alert(1)</script>":                         "&lt;script&gt;alert(1)&lt;/script&gt;",
	"node: <none>":                                      "node: &lt;none&gt;",
	"[x](javascript:alert(1))":                          "<p><em>x</em></p>",
	"<javascript:alert(1)>":                             "<p><em>javascript:alert(1)</em></p>",
	"[x](../../cancel)":                                 "<p><em>x</em></p>",
	"![chart](https://a.example/?s)":                    `<a href="https://a.example/?s"`,
	"[![](x)](https://a.example)":                       `rel="noopener noreferrer"><em>x</em></a>`,
	"&#x202e;a":                                         "&amp;#x202e;a",
	"see /var/log/*/app*.log, **/a/** and 2**8 or 3**4": "see /var/log/*/app*.log, **/a/** and 2**8 or 3**4",
	`__init__ in _a_ and C:\*.log or a\.b`:              `__init__ in _a_ and C:\*.log or a\.b`,
	"**Cause:** no **`web`**，**结账**失败":                  "<strong>Cause:</strong> no <strong><code>web</code></strong>，<strong>结账</strong>失败",
	"a | b\r\n--|--\r\n1 | 2":                           "<td>2</td>",
}

func TestMarkdown(t *testing.T) {
	for source, want := range markdownCases {
		if got := string(markdown(source)); !strings.Contains(got, want) {
			t.Errorf("%q gives %q, want %q in it", source, got, want)
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	for source := range markdownCases {
		f.Add(source)
	}
	tags := strings.Fields("p br hr h1 h2 h3 h4 h5 h6 em strong code pre blockquote ul ol li a table thead tbody tr th td")
	attributes := strings.Fields("href title target rel align start class")
	f.Fuzz(func(t *testing.T, source string) {
		for tokens := html.NewTokenizer(strings.NewReader(string(markdown(source)))); tokens.Next() != html.ErrorToken; {
			token := tokens.Token()
			if token.Type != html.TextToken && !slices.Contains(tags, token.Data) {
				t.Fatalf("%q gives %s", source, token)
			}
			for _, attribute := range token.Attr {
				if !slices.Contains(attributes, attribute.Key) || attribute.Key == "href" && !webAddress.MatchString(attribute.Val) {
					t.Fatalf("%q gives %s", source, token)
				}
			}
		}
	})
}

func TestAGraphRunsLeftToRightWithNoOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		task, round := &reins.AgentTask{}, int32(1)
		for i := range rapid.IntRange(1, 30).Draw(t, "steps") {
			round += rapid.SampledFrom([]int32{0, 0, 0, 1}).Draw(t, "next round")
			step := reins.StepStatus{Round: round, Step: reins.Step{ID: fmt.Sprint(i), Type: reins.StepToolCall}}
			for _, earlier := range rapid.SliceOfN(rapid.IntRange(0, i), 0, 3).Draw(t, "after") {
				if earlier < i {
					step.DependsOn = append(step.DependsOn, fmt.Sprint(earlier))
				}
			}
			task.Status.Steps = append(task.Status.Steps, step)
		}
		g := newGraph(task)
		for _, a := range g.Nodes {
			if a.X+a.Width > g.Width || a.Y+nodeHeight > g.Height {
				t.Fatalf("%s is outside the graph", a.Label)
			}
			for _, b := range g.Nodes {
				if a != b && a.X == b.X && a.Y == b.Y {
					t.Fatalf("%s covers %s", a.Label, b.Label)
				}
				if a.Step != nil && b.Step != nil && (a.Step.Round < b.Step.Round || slices.Contains(b.Step.DependsOn, a.Step.ID)) && a.X >= b.X {
					t.Fatalf("%s is not left of %s", a.Label, b.Label)
				}
			}
		}
	})
}

func TestALongWaitLeavesRoomForTheWork(t *testing.T) {
	at := func(seconds int64) *metav1.MicroTime { return &metav1.MicroTime{Time: time.Unix(seconds, 0)} }
	call := reins.Step{Type: reins.StepToolCall}
	got := newTimeline(&reins.AgentTask{Status: reins.AgentTaskStatus{
		Calls: []reins.ModelCall{{StartTime: *at(0), CompletionTime: at(3)}},
		Steps: []reins.StepStatus{
			{Step: call, StartTime: at(3), CompletionTime: at(5)}, {Step: call, StartTime: at(4), CompletionTime: at(6)},
			{Step: call, Digest: "d", Request: &reins.Request{Time: *at(6)}},
		},
	}}, at(3606).Time)
	model, steps, people := got.Tracks[0], got.Tracks[1], got.Tracks[2]
	summary := fmt.Sprintf("%v %v %v, %d lanes, %.1f%% %.1f%%", model.Busy, steps.Busy, people.Busy, steps.Lanes, model.Bars[0].Width, people.Bars[0].Width)
	if want := "3s 3s 1h0m0s, 2 lanes, 37.5% 25.0%"; summary != want || !got.Squeezed {
		t.Fatalf("got %s, want %s", summary, want)
	}
}

func TestTheListSearchesAllTasksAndShowsAPage(t *testing.T) {
	rows := make([]*desk.Row, 5000)
	for i := range rows {
		rows[i] = &desk.Row{}
		rows[i].Name, rows[i].Phase = fmt.Sprint("task-", i), []reins.Phase{reins.PhaseSucceeded, reins.PhaseFailed}[i%2]
	}
	rows[4999].Input, rows[4999].Answer = "Checkout 为什么结账失败", "Die Straße ist ΚΛΕΙΣΤΌΣ, cafe\u0301"
	for query, want := range map[string]string{
		"":                       "1-50 of 5000 from task-0",
		"from=4990":              "4991-5000 of 5000 from task-4990",
		"phase=Failed&from=9999": "1-50 of 2500 from task-1",
		"q=STRASSE+κλειστός+café\u3000ｃｈｅｃｋ": "1-1 of 1 from task-4999",
		"q=结账++CHECKOUT&from=-1":             "1-1 of 1 from task-4999",
	} {
		values, _ := url.ParseQuery(query)
		v := newListView(rows, values)
		if got := fmt.Sprintf("%d-%d of %d from %s", v.First, v.Last, v.Matches, v.Rows[0].Name); got != want {
			t.Errorf("%q: got %s, want %s", query, got, want)
		}
	}
}

func routesFor(cluster client.WithWatch) http.Handler {
	d := &desk.Desk{WithWatch: cluster}
	return (&Server{desk: d, index: &desk.Index{}, offers: newOffers(d)}).routes()
}

func TestAnAnswerIsShownWithItsConclusionAndEvidence(t *testing.T) {
	quotation := reins.Evidence{Step: "look", Quote: "<b>OOMKilled</b>\u202e"}
	for _, tc := range []struct {
		conclusion  reins.Conclusion
		evidence    []reins.Evidence
		want, never string
	}{
		{"", nil, "<h2>Answer</h2>", "Evidence"},
		{reins.ConclusionNothingWrong, nil, ">Nothing found wrong<", "Evidence"},
		{reins.ConclusionInconclusive, nil, ">Could not tell<", "Evidence"},
		{reins.ConclusionCauseFound, nil, ">Cause named, but no output of a step backs it<", "Cause found"},
		{reins.ConclusionCauseFound, []reins.Evidence{quotation}, ">Cause found<", "<b>OOMKilled"},
		{reins.ConclusionCauseFound, []reins.Evidence{quotation}, `&lt;b&gt;OOMKilled&lt;/b&gt;\u202e</code><a href="/tasks/shop/why/steps/look?first=1&amp;last=1#quoted">look, line 1</a>`, "\u202e"},
	} {
		now := &metav1.MicroTime{Time: time.Now()}
		task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "why"}, Status: reins.AgentTaskStatus{
			Phase: reins.PhaseSucceeded, CompletionTime: now, Result: "Too little memory.", Conclusion: tc.conclusion, Evidence: tc.evidence,
			Steps: []reins.StepStatus{{Step: reins.Step{ID: "look", Type: reins.StepToolCall}, CompletionTime: now, Result: &reins.Result{Stdout: quotation.Quote}}},
		}}
		cluster, reply := fake.NewClientBuilder().WithScheme(desk.Scheme).WithObjects(task).Build(), httptest.NewRecorder()
		routesFor(cluster).ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/tasks/shop/why", nil))
		if page := reply.Body.String(); !strings.Contains(page, tc.want) || !strings.Contains(page, `id="step-look"`) || strings.Contains(page, tc.never) {
			t.Errorf("want %q and no %q in:\n%s", tc.want, tc.never, page)
		}
	}
}

func TestATasksPageComesBackAfterTheClusterRefused(t *testing.T) {
	task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "why"}}
	task.Status.Steps = []reins.StepStatus{
		{Step: reins.Step{ID: "look", Type: reins.StepToolCall, Tool: "get"}, CompletionTime: &metav1.MicroTime{Time: time.Now()}, Result: &reins.Result{Stdout: "web"}},
		{Step: reins.Step{ID: "which", Type: reins.StepAsk}, Digest: "d", Request: &reins.Request{Kind: reins.RequestQuestion, Message: "Is it web?"}},
	}
	var signedIn atomic.Bool
	cluster := fake.NewClientBuilder().WithScheme(desk.Scheme).WithObjects(task).WithInterceptorFuncs(interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
			if !signedIn.Load() {
				return apierrors.NewUnauthorized("the token has expired")
			}
			return c.Get(ctx, key, into)
		},
	}).Build()
	server := httptest.NewServer(routesFor(cluster))
	defer server.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/tasks/shop/why", nil)
	request.Header.Set("Accept", "text/event-stream")
	reply, err := server.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	events := bufio.NewScanner(reply.Body)
	for _, want := range []string{"the token has expired", "ask a person: Is it web?"} {
		for !strings.Contains(events.Text(), want) {
			if !events.Scan() {
				t.Fatalf("the page never said %q: %v", want, events.Err())
			}
		}
		signedIn.Store(true)
	}
}
