package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"reins.dev/reins/internal/toolbox/tool"
)

// teamMatcher selects the series of the task's namespace.
func teamMatcher() *labels.Matcher {
	return labels.MustNewMatcher(labels.MatchEqual, cmp.Or(tool.Setting("PROMETHEUS_NAMESPACE_LABEL"), "namespace"), tool.Namespace())
}

func isTeams(set model.Metric) bool {
	team := teamMatcher()
	return team.Matches(string(set[model.LabelName(team.Name)]))
}

// parsePromQL takes no experimental function, since info() reads series that no selector names.
func parsePromQL(query string) (parser.Expr, error) {
	return parser.NewParser(parser.Options{}).ParseExpr(query)
}

// confine adds a matcher to every selector of a query. A selector that rules the matcher out is refused, because its
// empty result would pass for an answer.
func confine(query string, team *labels.Matcher) (string, error) {
	expression, err := parsePromQL(query)
	if err != nil {
		return "", fmt.Errorf("the query is not PromQL: %w", err)
	}
	parser.Inspect(expression, func(node parser.Node, _ []parser.Node) error {
		if selector, ok := node.(*parser.VectorSelector); ok {
			for _, m := range selector.LabelMatchers {
				if m.Name == team.Name && !m.Matches(team.Value) {
					err = tool.OutsideTeam(m.String())
				}
			}
			selector.LabelMatchers = append(selector.LabelMatchers, team)
		}
		return nil
	})
	return expression.String(), err
}

// forTeam returns what a team may see of a rule. A rule is the team's if it has an alert for the team's namespace, or
// names that namespace in its labels or in every selector.
func (r alertRule) forTeam() (alertRule, bool) {
	r.Alerts = slices.DeleteFunc(slices.Clone(r.Alerts), func(a alert) bool { return !isTeams(a.Labels) })
	r.State = "inactive"
	for _, a := range r.Alerts {
		if r.State != "firing" {
			r.State = a.State
		}
	}
	if r.LastError != "" {
		r.LastError = "the error is not shown, since it may quote the series of other namespaces"
	}
	return r, len(r.Alerts) > 0 || isTeams(r.Labels) || selectsOnly(r.Query, teamMatcher())
}

func selectsOnly(query string, team *labels.Matcher) bool {
	expression, err := parsePromQL(query)
	if err != nil {
		return false
	}
	selectors := parser.ExtractSelectors(expression)
	return len(selectors) > 0 && !slices.ContainsFunc(selectors, func(matchers []*labels.Matcher) bool {
		return !slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return m.String() == team.String() })
	})
}

// resolver is the part of net.Resolver that tells where a host leads.
type resolver interface {
	LookupCNAME(ctx context.Context, host string) (string, error)
	LookupAddr(ctx context.Context, address string) ([]string, error)
	LookupHost(ctx context.Context, host string) ([]string, error)
}

func hostOf(address *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
}

// inTeamNamespace gives a short Service name the task's namespace. Cluster DNS would give it the pod's.
func inTeamNamespace(address url.URL) *url.URL {
	host, port := hostOf(&address), address.Port()
	if service := strings.TrimSuffix(host, "."+tool.Namespace()); !strings.ContainsAny(service, ".:") {
		address.Host = strings.TrimSuffix(service+"."+tool.Namespace()+".svc:"+port, ":")
	}
	return &address
}

// namespaceIn returns the namespace of a name in cluster DNS, or "" for any other name.
func namespaceIn(host string) string {
	parts := strings.Split(strings.ToLower(host), ".")
	for i := len(parts) - 1; i >= 2; i-- {
		if parts[i] == "svc" || parts[i] == "pod" {
			return parts[i-1]
		}
	}
	return ""
}

// fullName follows the search path, an alias or an address to the name that DNS has for a host.
func fullName(ctx context.Context, dns resolver, host string) (string, error) {
	if _, err := netip.ParseAddr(host); err != nil {
		name, err := dns.LookupCNAME(ctx, host)
		return strings.ToLower(name), err
	}
	names, _ := dns.LookupAddr(ctx, host) // Most addresses outside the cluster have no name.
	return append(names, host)[0], nil
}

// checkTeamURL keeps a team from the Services of other namespaces, and from the stores that hold every team's data.
func checkTeamURL(ctx context.Context, dns resolver, address *url.URL) error {
	host := hostOf(address)
	given := namespaceIn(host)
	if given != "" && given != tool.Namespace() {
		return tool.OutsideTeam(host)
	}
	name, err := fullName(ctx, dns, host)
	// Behind a proxy, the names of the internet may not resolve here.
	if err != nil && (given != "" || !isUnknownHost(err)) {
		return tool.Transient(err)
	}
	// A team can make its own Service an alias of any name.
	if reached := namespaceIn(name); (given != "" || reached != "") && reached != tool.Namespace() {
		return tool.OutsideTeam("what " + host + " leads to")
	}
	for _, variable := range []string{"PROMETHEUS_URL", "PROMETHEUS_URL_WITHOUT_TOKEN", "LOGS_URL", "LOGS_URL_WITHOUT_TOKEN"} {
		if store, err := url.Parse(tool.Setting(variable)); err == nil && store.Host != "" && sameServer(ctx, dns, address, store) {
			return fmt.Errorf("%s holds the data of every team, so it cannot be fetched; use query-metrics or query-stored-logs", address.Host)
		}
	}
	return nil
}

func isUnknownHost(err error) bool {
	failure, ok := errors.AsType[*net.DNSError](err)
	return ok && failure.IsNotFound
}

// sameServer takes two public names on one address for two servers, as an ingress does.
func sameServer(ctx context.Context, dns resolver, address, store *url.URL) bool {
	a, b := hostOf(address), hostOf(store)
	_, notIP := netip.ParseAddr(a)
	_, storeNotIP := netip.ParseAddr(b)
	switch {
	case notIP != nil && a == b:
		return true
	case notIP != nil && storeNotIP != nil && namespaceIn(a) == "", namespaceIn(a) == "" && portOf(address) != portOf(store):
		return false
	}
	ours, _ := dns.LookupHost(ctx, a) // What does not resolve cannot be fetched either.
	theirs, _ := dns.LookupHost(ctx, b)
	return slices.ContainsFunc(ours, func(ip string) bool { return slices.Contains(theirs, ip) })
}
