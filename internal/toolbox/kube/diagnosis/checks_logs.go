package diagnosis

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"reins.dev/reins/internal/toolbox/logs"
)

// errorMemory is how long an error in a log counts as trouble that goes on.
const errorMemory = time.Hour

// patterns returns what stands out in the logs of a workload: errors before warnings, and the latest first.
func (w *Workload) patterns(container string) (all []logs.Pattern) {
	if w.Detail == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(w.Detail.Logs)) {
		if container == "" || name == container {
			all = append(all, w.Detail.Logs[name].Errors...)
		}
	}
	slices.SortStableFunc(all, func(a, b logs.Pattern) int { return b.Last.Compare(a.Last) })
	return append(filter(all, isError), filter(all, func(p logs.Pattern) bool { return !isError(p) })...)
}

func isError(p logs.Pattern) bool { return !p.Warning }

func (w *Workload) errors() []logs.Pattern { return filter(w.patterns(""), isError) }

// complaints returns the lines in which a workload says what troubles it. Those of a pod that is not well
// include its last lines, whatever their words.
func (w *Workload) complaints() []string {
	lines := collect(w.patterns(""), func(p logs.Pattern) string { return p.Text })
	if pod := w.WorstPod(); w.Detail != nil && pod != nil && NeedsALook(pod) {
		for _, log := range sortedValues(w.Detail.Logs) {
			lines = append(lines, log.Last...)
		}
	}
	return lines
}

func (w *Workload) complainsOf(name string) bool {
	return slices.ContainsFunc(w.complaints(), func(line string) bool { return mentions(line, name) })
}

var (
	connectionTrouble = regexp.MustCompile(`(?i)connect|\bdial\b|unreachable|unavailable|time[d ]*out|deadline exceeded|refused|reset by peer|` +
		`no route|upstream|\b50[234]\b|连接|超时`)
	lookupTrouble = regexp.MustCompile(`(?i)no such host|bad address|resolv|lookup|name or service not known|getaddrinfo|ENOTFOUND|EAI_AGAIN|UnknownHost|NXDOMAIN|\bDNS\b|解析`)
)

func (w *Workload) cannotConnect() bool {
	return slices.ContainsFunc(w.complaints(), func(line string) bool { return connectionTrouble.MatchString(line) || lookupTrouble.MatchString(line) })
}

func (w *Workload) logOf(c container) logs.Highlights {
	if w.Detail == nil || c.pod != w.WorstPod() {
		return logs.Highlights{}
	}
	return w.Detail.Logs[c.Name]
}

func (w *Workload) lastLines(c container, most int) []string {
	last := w.logOf(c).Last
	return collect(last[max(len(last)-most, 0):], func(line string) string { return "Log: " + quote(line) })
}

// lastWords returns the few lines that best say why a container ended, the likeliest first.
func (w *Workload) lastWords(c container) []string {
	log := w.logOf(c)
	if len(log.Last) == 0 {
		return nil
	}
	lines := collect(filter(w.patterns(c.Name), isError), func(p logs.Pattern) string { return quote(p.Text) })
	lines = lines[:min(len(lines), 3)]
	last := collect(log.Last, quote)
	slices.Reverse(last)
	if len(lines) > 0 {
		last = last[:1]
	}
	return append(lines, filter(last, func(line string) bool { return !slices.Contains(lines, line) })...)
}

// failingProgram finds a program that crashes, does not finish or logs errors. Each error is quoted once.
func failingProgram(g *Graph, w *Workload) []Finding {
	stopped := slices.Concat(crashing(g, w), stuckInInit(g, w))
	return append(stopped, errorsInLog(g, w, stopped)...)
}

func errorsInLog(g *Graph, w *Workload, stopped []Finding) []Finding {
	if w.Detail == nil {
		return nil
	}
	patterns, pod := w.patterns(""), w.WorstPod()
	for _, told := range stopped {
		patterns = filter(patterns, func(p logs.Pattern) bool {
			return told.Weight == Hint || !strings.Contains(told.Problem+strings.Join(told.Evidence, ""), quote(p.Text))
		})
	}
	if len(patterns) == 0 {
		return nil
	}
	top := patterns[0]
	f := found(Failure, top.First, "it logs this error: %s", quote(top.Text))
	switch {
	case !isError(top):
		f.Weight, f.Problem = Hint, "it logs this warning: "+quote(top.Text)
	case g.Now.Sub(top.Last) > errorMemory || hasEnded(pod):
		f.Weight, f.Problem = Hint, "it last logged this error "+g.age(top.Last)+" ago: "+quote(top.Text)
	}
	if top.Count > 1 {
		f = f.with("Seen " + plural(top.Count, "time") + ", last " + g.age(top.Last) + " ago")
	}
	for _, other := range patterns[1:min(len(patterns), 3)] {
		f = f.with("Log: " + quote(other.Text))
	}
	if more := len(patterns) - 3; more > 0 {
		f = f.with("The log has " + plural(more, "more kind") + " of error or warning")
	}
	return only(f)
}

var apiRefusal = regexp.MustCompile(`cannot (\w+) resource \\?"([^"\\]+)`)

// IsRefusedByAPI reports whether a workload's log says that the API server refuses it something.
func (w *Workload) IsRefusedByAPI() bool {
	return slices.ContainsFunc(w.complaints(), apiRefusal.MatchString)
}

func permissionDenied(g *Graph, w *Workload) []Finding {
	for _, p := range w.patterns("") {
		refusal := apiRefusal.FindStringSubmatch(p.Text)
		if refusal == nil || g.Now.Sub(p.Last) > errorMemory {
			continue
		}
		return only(found(Cause, p.First, "its service account %s lacks the RBAC permission to %s %s", w.Detail.Spec.ServiceAccountName, refusal[1], refusal[2]).
			with(collect(w.Detail.Grants[:min(len(w.Detail.Grants), 3)], quote)...).
			fix("add the verb %s on %s to a Role that is bound to it", refusal[1], refusal[2]))
	}
	return nil
}

var listening = regexp.MustCompile(`(?i)\b(?:listen(?:ing|s)?|serving|running|started|bound|ready)\b.*?\b(?:on|at|to)\b.*?(?:(127\.0\.0\.1|localhost|\[::1\])?:|port )(\d{2,5})\b`)

// listeningPorts returns the ports that a container's last lines say it listens on.
func (w *Workload) listeningPorts(container string) (ports []string) {
	if w.Detail != nil {
		for _, line := range w.Detail.Logs[container].Last {
			if match := listening.FindStringSubmatch(line); match != nil {
				ports = append(ports, match[2])
			}
		}
	}
	return ports
}

func listensOnLoopback(_ *Graph, w *Workload) []Finding {
	// A second container may be a proxy in front of the first.
	if w.Detail == nil || len(w.Detail.Spec.Containers) != 1 {
		return nil
	}
	for _, line := range w.Detail.Logs[w.Detail.Spec.Containers[0].Name].Last {
		match := listening.FindStringSubmatch(line)
		// Many servers print a localhost URL for people, whatever they are bound to.
		if match == nil || match[1] == "" || strings.Contains(line, "//localhost") {
			continue
		}
		for _, service := range w.Services {
			if slices.Contains(targetPorts(service), match[2]) {
				return only(found(Fault, time.Time{}, "it listens only on %s:%s, which Service %s cannot reach from outside the pod", match[1], match[2], service.Name).
					with("Log: " + quote(line)).fix("have it listen on 0.0.0.0"))
			}
		}
	}
	return nil
}
