package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"reins.dev/reins/internal/toolbox/logs"
)

func TestPodsOf(t *testing.T) {
	long := strings.Repeat("a", 52)
	for pair, want := range map[[2]string]bool{
		{"web", "web"}: true, {"web", "web-0"}: true, {"web", "web-x2x4q"}: true, {"web", "web-7d9f8b6c5d-x2x4q"}: true, {"web", "web-29473920-x2x4q"}: true,
		{long, long + "-7d9f8x2x4q"}:        true,
		{"web", "web-api-7d9f8b6c5d-x2x4q"}: false, {"web", "web-db-0"}: false, {"web", "web-cache"}: false, {"a.b", "axb"}: false,
	} {
		if regexp.MustCompile("^("+podsOf(pair[0])+")$").MatchString(pair[1]) != want {
			t.Errorf("%q: want %t", pair, want)
		}
	}
}

func TestPagesLoseAndRepeatNothing(t *testing.T) {
	g := NewWithT(t)
	var all []record
	for i := range 100 {
		all = append(all, record{at: time.Unix(int64(i/3), 0), pod: "web", text: fmt.Sprint(i)})
	}
	calls, failAt := 0, -1
	read := func(_ context.Context, wanted selection) (page, error) {
		calls++
		if calls == failAt {
			return page{}, errors.New("busy")
		}
		found := slices.DeleteFunc(slices.Clone(all), func(r record) bool { return r.at.Before(wanted.from) || r.at.After(wanted.to) })
		if !wanted.oldestFirst {
			slices.Reverse(found)
		}
		return page{records: found[:min(len(found), wanted.limit)]}, nil
	}
	wanted := selection{pods: "web", from: time.Unix(0, 0), to: time.Unix(99, 0), limit: 8}
	for _, wanted.oldestFirst = range []bool{true, false} {
		records, notes, err := readAll(t.Context(), read, wanted)
		g.Expect(records, err).To(Equal(all))
		g.Expect(notes).To(BeEmpty())
	}

	calls, failAt = 0, 2
	records, notes, err := readAll(t.Context(), read, wanted)
	g.Expect(records, err).To(Equal(all[93:]))
	g.Expect(notes).To(ConsistOf("Lines before 1970-01-01T00:00:30Z were NOT READ: busy. Set until to read them."))

	wanted.limit = 2
	_, notes, err = readAll(t.Context(), read, wanted)
	g.Expect(notes, err).To(ConsistOf("Where over 2 lines have one time, some were NOT READ."))
}

func useStore(t *testing.T, kind string, handler http.HandlerFunc) {
	t.Setenv("LOGS_STORE", kind)
	t.Setenv("LOGS_URL_WITHOUT_TOKEN", serve(t, handler))
	t.Setenv("POD_NAMESPACE", "shop")
}

var january = StoredLogsArgs{Name: "deploy/web", Args: logs.Args{Since: "2026-01-31T00:00:00Z", Until: "2026-02-01T00:00:00Z"}}

func TestLoki(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("LOGS_TENANT", "team")
	useStore(t, "loki", func(w http.ResponseWriter, r *http.Request) {
		g.Expect([]string{r.URL.Path, r.Header.Get("X-Scope-OrgID"), r.FormValue("start"), r.FormValue("end"), r.FormValue("direction")}).
			To(Equal([]string{"/loki/api/v1/query_range", "team", "1769817600000000000", "1769904000000000001", "backward"}))
		result := `{"stream":{"namespace":"shop","pod":"web-0","container":"app"},"values":[
			["1769875500000000002","\tat a.B(B.java:1)\n"],["1769875500000000001","a.BException: password=sesame"]]}`
		if query := r.FormValue("query"); query != `{namespace="shop"}` && !strings.HasPrefix(query, `{namespace="shop",pod=~"web(`) {
			result = ""
		}
		fmt.Fprintf(w, `{"status":"success","data":{"resultType":"streams","result":[%s],"stats":{}}}`, result)
	})
	g.Expect(run(t, QueryStoredLogs, january)).To(Equal("0 Log of container app in web-0 (2 lines, Jan 31 16:05:00 UTC):\n" +
		"  Jan 31 16:05:00 a.BException: password=[masked]\n  \tat a.B(B.java:1)\n"))
	g.Expect(run(t, QueryStoredLogs, StoredLogsArgs{Name: "web", Namespace: "*", Args: january.Args})).To(HavePrefix("0 In namespace shop:\nLog of container app"))
	g.Expect(run(t, QueryStoredLogs, StoredLogsArgs{Name: "wbe", Args: january.Args})).
		To(MatchRegexp(`^0 The store has no lines of wbe .*\nAmong the pods that it has are web-0 \(app\)`))
}

func TestElasticsearch(t *testing.T) {
	g := NewWithT(t)
	hit := func(namespace, fields string) string {
		return `{"sort":[1769875500000000000,0,0],"_source":{"kubernetes":{"namespace_name":"` + namespace + `","pod_name":"web-0","container_name":"app"},` + fields + `}}`
	}
	useStore(t, "opensearch", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		g.Expect(r.Method + r.URL.Path + r.Header.Get("Content-Type")).To(Equal("POST/_searchapplication/json"))
		g.Expect(gjson.ValidBytes(body)).To(BeTrue(), string(body))
		g.Expect(gjson.GetBytes(body, `query.bool.filter.1.bool.should.1.term.kubernetes\.namespace_name\.keyword`).Str).To(Equal("shop"))
		fmt.Fprintf(w, `{"timed_out":false,"_shards":{"total":2,"failed":1},"hits":{"hits":[%s,%s,%s]}}`,
			hit("shop", `"message":"保存","level":"error","error":{"message":"disk full"}`), hit("shop-test", `"log":"not ours"`), hit("shop", `"log":"started\r\n"`))
	})
	g.Expect(run(t, QueryStoredLogs, january)).To(Equal("0 (The store could search only a part of its data, so lines may be MISSING.)\n" +
		"Log of container app in web-0 (2 lines, Jan 31 16:05:00 UTC):\n  Jan 31 16:05:00 started\n  Jan 31 16:05:00 ERROR 保存 error.message=\"disk full\"\n"))
}

func TestAStoresOwnLimitShrinksThePage(t *testing.T) {
	const line = `{"data":{"resultType":"streams","result":[{"stream":{"namespace":"shop","pod":"web-0"},"values":[["1769875500000000000","up",{}]]}]}}`
	for refusal, status := range map[string]int{
		"max entries limit per query exceeded, limit > max_entries_limit_per_query (5000 > 1000)":     http.StatusBadRequest,
		"rpc error: code = ResourceExhausted desc = trying to send message larger than max (9 vs. 4)": http.StatusInternalServerError,
	} {
		useStore(t, "loki", func(w http.ResponseWriter, r *http.Request) {
			if limit, _ := strconv.Atoi(r.FormValue("limit")); limit > 1000 {
				http.Error(w, refusal, status)
			} else {
				fmt.Fprint(w, line)
			}
		})
		NewWithT(t).Expect(run(t, QueryStoredLogs, january)).To(HaveSuffix("16:05:00 up\n"))
	}
}

func TestElasticsearchAnswers(t *testing.T) {
	const filebeat = `"hits":{"hits":[{"sort":[1769875500000000000,7,0],"_source":{"message":"up","log":{"offset":7},
		"kubernetes":{"namespace":"shop","pod":{"name":"web-0"},"container":{"name":"app"}}}}]}`
	for answer, want := range map[string]string{
		`"_shards":{"total":1},` + filebeat:                                                    "0 Log of container app in web-0",
		`"_shards":{"total":1},"_clusters":{"total":2,"successful":1,"skipped":1},` + filebeat: "0 (The store could search only a part",
		`"_shards":{"total":0},"hits":{"hits":[]}`:                                             "1 no index that this Tool may read fits",
	} {
		useStore(t, "elasticsearch", func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			// Without a type to assume, each index that lacks the field fails.
			NewWithT(t).Expect(string(body)).To(And(ContainSubstring(`"unmapped_type":"date"`), ContainSubstring(`{"term":{"kubernetes.namespace":"shop"}}`)))
			fmt.Fprint(w, "{"+answer+"}")
		})
		NewWithT(t).Expect(run(t, QueryStoredLogs, january)).To(HavePrefix(want))
	}
}

func TestWhatAStoreIsNotAsked(t *testing.T) {
	g := NewWithT(t)
	useStore(t, "elasticsearch", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"root_cause":[{"reason":"no such index [logs]"}]},"status":404}`, http.StatusNotFound)
	})
	g.Expect(run(t, QueryStoredLogs, StoredLogsArgs{Name: `web"}`})).To(HavePrefix(`1 "web\"}" is not the name of`))
	g.Expect(run(t, QueryStoredLogs, StoredLogsArgs{Name: "web", Namespace: "billing"})).To(HavePrefix("1 the logs of namespace billing are outside"))
	t.Setenv("LOGS_NAMESPACES", "billing, other")
	g.Expect(run(t, QueryStoredLogs, StoredLogsArgs{Name: "web", Namespace: "billing"})).To(Equal("1 the server answered 404 Not Found: no such index [logs]"))
	t.Setenv("LOGS_STORE", "splunk")
	g.Expect(run(t, QueryStoredLogs, StoredLogsArgs{Name: "web"})).To(HavePrefix(`1 logsStore in the ConfigMap reins-tools is "splunk"`))
}
