package remote

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"reins.dev/reins/internal/runner/frame"
)

func asTeam(t *testing.T) {
	t.Setenv(frame.NamespaceEnv, "shop")
	t.Setenv(frame.SharedEnv, "true")
}

func TestEverySelectorKeepsToTheTeam(t *testing.T) {
	asTeam(t)
	for query, want := range map[string]string{
		`up`:                               `up{namespace="shop"}`,
		"up # }\r\n or {__name__=~\".+\"}": `up{namespace="shop"} or {__name__=~".+",namespace="shop"}`,
		`up{namespace=~"shop|bank"}`:       `up{namespace="shop",namespace=~"shop|bank"}`,
		`max_over_time(rate(a[1m])[1h:]) / scalar(b)`: `max_over_time(rate(a{namespace="shop"}[1m])[1h:]) / scalar(b{namespace="shop"})`,
		`topk(scalar(a), -b offset 1h)`:               `topk(scalar(a{namespace="shop"}), -b{namespace="shop"} offset 1h)`,
		`a{pod="\"} or b{x=\"商店"}`:                    `a{namespace="shop",pod="\"} or b{x=\"商店"}`,
		`up{namespace="bank"}`:                        `namespace="bank" is outside namespace shop`,
		`up{"namespace"!="shop"}`:                     `namespace!="shop" is outside namespace shop`,
		`info(up)`:                                    `the query is not PromQL`,
		`{a="b" or c="d"}`:                            `the query is not PromQL`,
		`WITH (f = up) f`:                             `the query is not PromQL`,
	} {
		got, err := confine(query, teamMatcher())
		if err != nil {
			got = err.Error()
		}
		if got != want && (err == nil || !strings.HasPrefix(got, want)) {
			t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
		}
	}
}

func TestATeamSeesOnlyItsMetricsAndAlerts(t *testing.T) {
	asTeam(t)
	g := NewWithT(t)
	t.Setenv("PROMETHEUS_URL", serve(t, func(w http.ResponseWriter, r *http.Request) {
		path := strings.TrimPrefix(r.URL.Path, "/api/v1/")
		if path != "rules" && path != "metadata" && !strings.Contains(r.FormValue("query")+r.FormValue("match[]"), `namespace="shop"`) {
			t.Errorf("%s is not confined", r.URL)
		}
		fmt.Fprintf(w, `{"status":"success","data":%s}`, map[string]string{
			"query": `{"resultType":"vector","result":[]}`, "query_range": `{"resultType":"matrix","result":[]}`,
			"label/__name__/values": `["up"]`, "series": `[{"namespace":"shop","pod":"web"}]`, "metadata": `{}`,
			"rules": `{"groups":[{"rules":[
				{"name":"Down","query":"up == 0","state":"firing","lastError":"duplicate series {namespace=bank}","alerts":[
					{"labels":{"namespace":"bank"},"state":"firing"},{"labels":{"namespace":"shop"},"state":"pending"}]},
				{"name":"Quiet","query":"orders{namespace=\"shop\"} == 0","state":"inactive"},
				{"name":"Vault","query":"bank_gold < 1","state":"firing","alerts":[{"labels":{"namespace":"bank"},"state":"firing"}]}]}]}`,
		}[path])
	}))
	for got, want := range map[string]string{
		run(t, QueryMetrics, MetricsArgs{Query: "up"}):              `^0 \(Only series with namespace="shop" were read`,
		run(t, QueryMetrics, MetricsArgs{Query: "up", Since: "1h"}): `^0 \(Only series`,
		run(t, ListMetrics, ListMetricsArgs{}):                      `(?s)^0 .*pod: web`,
		run(t, GetAlertRule, AlertRuleArgs{}):                       `Of 2 alerting rules: Down`,
		run(t, GetAlertRule, AlertRuleArgs{Name: "Down"}):           `Rule Down: pending`,
		run(t, GetAlertRule, AlertRuleArgs{Name: "Vault"}):          `(?s)^1 .*there are Down, Quiet\.`,
	} {
		g.Expect(got).To(And(MatchRegexp(want), Not(ContainSubstring("bank"))))
	}
}

func TestATeamReadsOnlyItsStoredLogs(t *testing.T) {
	asTeam(t)
	g := NewWithT(t)
	t.Setenv("POD_NAMESPACE", "reins-shared")
	t.Setenv("LOGS_NAMESPACES", "*,bank")
	t.Setenv("LOGS_STORE", "loki")
	t.Setenv("LOGS_URL", serve(t, func(w http.ResponseWriter, r *http.Request) {
		g.Expect(r.FormValue("query")).To(And(HavePrefix(`{namespace="shop"`), Not(ContainSubstring("bank"))))
		fmt.Fprint(w, `{"data":{"resultType":"streams","result":[]}}`)
	}))
	args := StoredLogsArgs{Name: "web"}
	args.Filter = `"} or {namespace="bank`
	for namespace, want := range map[string]string{"": "0 ", "*": "0 ", "bank": "1 namespace bank is outside", "reins-shared": "1 ", `shop",x="`: "1 "} {
		args.Namespace = namespace
		g.Expect(run(t, QueryStoredLogs, args)).To(HavePrefix(want), namespace)
	}
	g.Expect(run(t, QueryStoredLogs, StoredLogsArgs{Name: `web"} or {namespace="bank`})).To(HavePrefix("1 "))
}

// zone maps a host to its full name and its address.
type zone map[string][2]string

func (z zone) LookupCNAME(_ context.Context, host string) (string, error) {
	if entry, ok := z[host]; ok {
		return entry[0], nil
	}
	return "", &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
}

func (z zone) LookupAddr(_ context.Context, address string) ([]string, error) {
	return []string{z[address][0]}, nil
}

func (z zone) LookupHost(_ context.Context, host string) ([]string, error) {
	if net.ParseIP(host) != nil {
		return []string{host}, nil
	}
	return []string{z[host][1]}, nil
}

func TestATeamFetchesNothingOfAnother(t *testing.T) {
	asTeam(t)
	t.Setenv("PROMETHEUS_URL", "https://metrics.example.com/prometheus")
	t.Setenv("LOGS_URL_WITHOUT_TOKEN", "http://loki.shop:3100")
	dns := zone{
		"web.shop.svc": {"web.shop.svc.cluster.local.", "192.0.2.1"}, "alias.shop.svc": {"vault.bank.svc.cluster.local.", "192.0.2.2"},
		"out.shop.svc": {"metrics.example.com.", "192.0.2.3"}, "vault.bank": {"vault.bank.svc.cluster.local.", "192.0.2.2"},
		"192.0.2.2": {"vault.bank.svc.cluster.local."}, "metrics.example.com": {"metrics.example.com.", "192.0.2.3"},
		"status.example.com": {"status.example.com.", "192.0.2.3"},
		"loki.shop":          {"", "192.0.2.4"}, "loki.shop.svc": {"loki.shop.svc.cluster.local.", "192.0.2.4"},
	}
	const outside, store = "outside namespace shop", "holds the data of every team"
	for address, want := range map[string]string{
		"http://web:8080": "", "http://WEB.shop": "", "https://status.example.com": "", "https://behind-proxy.example.com": "",
		"http://vault.bank": outside, "http://vault.bank.svc.cluster.local.": outside, "http://192-0-2-2.bank.pod.cluster.local": outside,
		"http://a.shop.svc.bank.svc": outside, "http://alias": outside, "http://out": outside, "http://192.0.2.2": outside,
		"http://METRICS.example.com./api": store, "https://192.0.2.3": store, "http://loki:3100": store, "http://gone": "no such host",
	} {
		parsed, _ := url.Parse(address)
		if err := checkTeamURL(t.Context(), dns, inTeamNamespace(*parsed)); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}

	prometheus := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the store was called") })
	t.Setenv("PROMETHEUS_URL", prometheus)
	t.Setenv("LOGS_URL_WITHOUT_TOKEN", "")
	t.Setenv("ALLOWED_HOSTS", "127.0.0.1")
	NewWithT(t).Expect(run(t, Get, GetArgs{URL: prometheus + "/api/v1/query?query=up"})).To(ContainSubstring(store))
}
