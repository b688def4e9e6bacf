package remote

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/tool"
)

const maxAlerts = 8

// AlertRuleArgs are the arguments of GetAlertRule.
type AlertRuleArgs struct {
	Name string `json:"name"`
}

type alertRule struct {
	Name, Query, State, LastError string
	// Duration is how many seconds the query must hold before the alert fires.
	Duration    float64
	Labels      model.Metric
	Annotations map[string]string
	Alerts      []alert
}

type alert struct {
	Labels       model.Metric
	State, Value string
	ActiveAt     time.Time
}

// GetAlertRule prints the rules of one name with their alerts, or with no name, which rules have alerts.
func GetAlertRule(ctx context.Context, env tool.Env, args AlertRuleArgs) error {
	data, err := askPrometheus[struct{ Groups []struct{ Rules []alertRule } }](ctx, env, "rules", url.Values{"type": {"alert"}})
	if err != nil {
		return err
	}
	if tool.Shared() {
		fmt.Fprintf(env.Out, "(Only the rules that name %s, or have an alert with it, were read.)\n", teamMatcher())
	}
	wanted, found := strings.TrimSpace(args.Name), false
	var names, active []string
	for _, group := range data.Groups {
		for _, rule := range group.Rules {
			if tool.Shared() {
				var visible bool
				if rule, visible = rule.forTeam(); !visible {
					continue
				}
			}
			names = append(names, rule.Name)
			if rule.LastError != "" {
				active = append(active, rule.Name+" (cannot be evaluated)")
			} else if len(rule.Alerts) > 0 {
				active = append(active, fmt.Sprintf("%s (%d %s)", rule.Name, len(rule.Alerts), rule.State))
			}
			if strings.EqualFold(rule.Name, wanted) {
				rule.print(env.Out)
				found = true
			}
		}
	}
	switch {
	case found:
	case wanted != "" || len(names) == 0 && !tool.Shared():
		return fmt.Errorf("%w. A rule that Grafana or another server evaluates is not listed here", tool.NotFound("alerting rule", wanted, names))
	case len(active) == 0:
		fmt.Fprintf(env.Out, "None of this server's %d alerting rules is firing or pending.\n", len(names))
	default:
		fmt.Fprintf(env.Out, "Of %d alerting rules: %s\n", len(names), some(active, maxNames))
	}
	return nil
}

func (r alertRule) print(out io.Writer) {
	fmt.Fprintf(out, "Rule %s: %s\n  query: %s\n", r.Name, r.State, mask.Line(r.Query, 4000))
	if r.Duration > 0 {
		fmt.Fprintln(out, "  for:", model.Duration(r.Duration*float64(time.Second)))
	}
	if r.LastError != "" {
		fmt.Fprintln(out, "  It CANNOT BE EVALUATED:", mask.Line(r.LastError, 300))
	}
	if len(r.Labels) > 0 {
		fmt.Fprintln(out, "  labels:", r.Labels)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Annotations)) {
		fmt.Fprintf(out, "  %s: %s\n", name, mask.Line(r.Annotations[name], 300))
	}
	for _, alert := range r.Alerts[:min(len(r.Alerts), maxAlerts)] {
		maps.DeleteFunc(alert.Labels, func(name model.LabelName, value model.LabelValue) bool {
			return name == model.AlertNameLabel || r.Labels[name] == value
		})
		if value, err := strconv.ParseFloat(alert.Value, 64); err == nil {
			alert.Value = short(model.SampleValue(value))
		}
		fmt.Fprintf(out, "  %s %s, value %s, true since %s UTC\n", alert.State, alert.Labels, alert.Value, minute(alert.ActiveAt))
	}
	if len(r.Alerts) > maxAlerts {
		fmt.Fprintf(out, "  (%d more alerts; run the query to see them)\n", len(r.Alerts)-maxAlerts)
	}
}
