package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"reins.dev/reins/internal/engine/triage/report"
	"reins.dev/reins/internal/text"
)

// How much a report shows. It says how much more there is.
const (
	maxProblems, maxProblemsOfSubject = 12, 5
	maxUnrelated                      = 3
	maxEffects                        = 3
)

// State says in one line how an object is, for a reader who is looking at the given namespace.
func (g *Graph) State(findings Findings, object Ref, home string) string {
	state := ""
	if w := g.Workload(object); w != nil {
		state = g.state(w)
	} else if service := g.Service(object); service != nil {
		state = serviceState(service)
	} else if n := g.Namespaces[object.Namespace]; n != nil {
		if at := slices.IndexFunc(n.Routes, func(route Route) bool { return route.Ref == object }); at >= 0 {
			state = routeState(n.Routes[at])
		}
	}
	if findings.Unhealthy(object) {
		state = strings.TrimSuffix("UNHEALTHY, "+state, ", ")
	}
	return strings.TrimSuffix(object.From(home)+": "+state, ": ")
}

// Status is State with the object's weightiest finding, if that says more.
func (g *Graph) Status(findings Findings, object Ref, home string) string {
	line := g.State(findings, object, home)
	if own := findings[object]; len(own) > 0 && !own[0].restatesState() {
		separator := ": "
		if strings.Contains(line, separator) {
			separator = "; "
		}
		line += separator + own[0].Problem
	}
	return line
}

// Neighbours returns the subjects with their Services and routes, and whatever else acts on them and has a finding.
func (g *Graph) Neighbours(findings Findings, subjects []Ref) []Ref {
	var front []Ref
	for _, subject := range subjects {
		front = append(front, g.front(subject)...)
	}
	others := filter(g.Related(subjects), func(ref Ref) bool {
		return !slices.Contains(subjects, ref) && (slices.Contains(front, ref) || len(findings[ref]) > 0 || g.Workload(ref) != nil)
	})
	return slices.Concat(subjects, others)
}

// Report lists the problems that explain the subjects, or all problems if there is no subject.
func (g *Graph) Report(subjects []Ref, home string) (lines []string) {
	findings := g.Check()
	if len(subjects) == 0 {
		return g.list(g.Rank(findings, nil), nil, "", "", home)
	}
	for _, subject := range subjects {
		lines = append(lines, g.State(findings, subject, home)+g.imagesAndAge(subject))
	}
	names := some(slices.Compact(collect(subjects, func(ref Ref) string { return ref.Name })), 4)
	return append(lines, g.list(g.Rank(findings, subjects), subjects, " in "+names+" or what it depends on", names, home)...)
}

// ClusterReport lists the problems of the cluster's own objects. Those of other namespaces and their volumes, and of
// webhooks that do not cover this one, count as unrelated.
func (g *Graph) ClusterReport(namespace string) []string {
	ranked := g.Rank(g.Check(), nil)
	for _, p := range ranked {
		switch p.Object.Kind {
		case "Namespace":
			p.Related = p.Object.Name == namespace
		case "PersistentVolume":
			p.Related = slices.ContainsFunc(g.Cluster.Volumes, func(volume *corev1.PersistentVolume) bool {
				return volume.Name == p.Object.Name && (volume.Spec.ClaimRef == nil || volume.Spec.ClaimRef.Namespace == namespace)
			})
		case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
			p.Related = slices.ContainsFunc(g.Cluster.Webhooks, func(hook Webhook) bool { return hook.Configuration == p.Object && g.covers(hook, namespace) })
		}
	}
	return slices.Concat(g.clusterFacts(namespace), g.list(ranked, nil, " in the cluster's nodes, PersistentVolumes, webhooks or APIs", "namespace "+namespace, ""))
}

func (g *Graph) list(ranked []*Problem, subjects []Ref, where, names, home string) (lines []string) {
	related := filter(ranked, func(p *Problem) bool { return p.Related })
	// While no reason is known, something nearby that has been switched off is worth a line too.
	unexplained := len(subjects) > 0 && len(related) > 0 && related[0].Weight > Hint && related[0].Weight < Fault
	unrelated := filter(ranked, func(p *Problem) bool { return !p.Related && p.Weight > Hint })
	if unexplained {
		unrelated = append(filter(ranked, func(p *Problem) bool { return !p.Related && p.role == switchedOff }), unrelated...)
	}
	most := maxProblems
	if len(subjects) > 0 {
		most = maxProblemsOfSubject
	}
	switch {
	case len(related) == 0:
		lines = append(lines, "No problem was found"+where+".")
	case related[0].Weight == Hint:
		lines = append(lines, "Nothing is failing"+where+", but this may matter:")
	default:
		lines = append(lines, "Problems, the likeliest cause first:")
		// Beside a failure, a hint about another object is more likely to mislead than to help.
		hints, top := 0, related[0]
		related = filter(related, func(p *Problem) bool {
			if p.Weight > Hint {
				return true
			}
			if p.role == lastResort && (top.Object != p.Object || top.Weight >= Fault) {
				return false
			}
			hints++
			return len(subjects) == 0 || hints <= 2 && len(p.Path) == 0
		})
	}
	shown := related[:min(len(related), most)]
	for i, p := range shown {
		lines = append(lines, g.account(i+1, p, subjects, home)...)
	}
	if more := len(related) - len(shown); more > 0 {
		lines = append(lines, "("+plural(more, "more problem")+" not shown; name an object to see its own)")
	}
	if len(related) == 0 || related[0].Weight < Failure {
		lines = append(lines, g.background(subjects, home)...)
	}
	if len(unrelated) > 0 {
		lines = append(lines, report.UnrelatedHeading+names+":")
		for i, p := range unrelated[:min(len(unrelated), maxUnrelated)] {
			gist, _, _ := strings.Cut(p.Problem, ": ")
			lines = append(lines, fmt.Sprintf("%d. %s: %s", len(shown)+i+1, p.Object.From(home), text.Clip(strings.TrimSuffix(gist, ", and its log says"), 120)))
		}
		if more := len(unrelated) - maxUnrelated; more > 0 {
			lines = append(lines, "("+plural(more, "more problem")+" not shown; leave the name out to see all)")
		}
	}
	return lines
}

func (g *Graph) imagesAndAge(subject Ref) string {
	w := g.Workload(subject)
	if w == nil || w.Detail == nil {
		return ""
	}
	images := collect(cmp.Or(w.Detail.Template, &w.Detail.Spec).Containers, func(c corev1.Container) string { return c.Image })
	for _, pod := range w.currentPods() {
		images = append(images, collect(pod.Spec.Containers, func(c corev1.Container) string { return c.Image })...)
	}
	return "; image " + some(slices.Compact(slices.Sorted(slices.Values(images))), 4) + "; age " + g.age(w.Created)
}

func (g *Graph) account(number int, p *Problem, subjects []Ref, home string) []string {
	headline := fmt.Sprintf("%d. %s: %s", number, p.Object.From(home), p.Problem)
	if !p.Since.IsZero() {
		headline += report.SinceMark + g.age(p.Since) + " ago]"
	}
	details := slices.Clone(p.Evidence)
	if len(p.Path) > 0 {
		details = append(details, "Link: "+strings.Join(p.Path, ", and "))
	}
	effects := filter(p.Effects, func(f *Finding) bool {
		return !f.restatesState() || f.Object != p.Object && !slices.Contains(subjects, f.Object) && f.Object.Kind != "Service"
	})
	for _, effect := range effects[:min(len(effects), maxEffects)] {
		if effect.Object == p.Object {
			details = append(details, "Also: "+effect.Problem)
		} else {
			details = append(details, "Effect on "+effect.Object.From(home)+": "+effect.Problem)
		}
	}
	if more := len(effects) - maxEffects; more > 0 {
		details = append(details, "("+plural(more, "more effect")+" not shown)")
	}
	if rollout := g.recentRollout(p.Object); rollout != nil && p.Weight > Hint && !strings.Contains(p.Problem, rollout.summary()) {
		details = append(details, g.change(rollout))
	}
	if p.Fix != "" {
		details = append(details, "Fix: "+p.Fix)
	}
	return append([]string{headline}, collect(details, func(line string) string { return "   " + line })...)
}

func (g *Graph) change(rollout *Rollout) string {
	return fmt.Sprintf("Changed %s ago, from revision %d: %s", g.age(rollout.Time), rollout.Previous, rollout.summary())
}

func (r *Rollout) summary() string { return some(collect(r.Changes, quote), 3) }

// background is what a reader would look at next when no check has found a reason.
func (g *Graph) background(subjects []Ref, home string) (lines []string) {
	for _, ref := range g.Neighbours(nil, subjects) {
		w := g.Workload(ref)
		if !slices.Contains(subjects, ref) && len(lines) < 8 {
			lines = append(lines, g.State(nil, ref, home))
		}
		if w == nil || w.Detail == nil || !slices.Contains(subjects, ref) {
			continue
		}
		if rollout := g.recentRollout(ref); rollout != nil {
			lines = append(lines, g.change(rollout))
		}
		for _, container := range w.Detail.Spec.Containers {
			if log, read := w.Detail.Logs[container.Name]; read && len(log.Last) > 0 {
				lines = append(lines, "Last log lines of "+ref.Name+"/"+container.Name+":")
				lines = append(lines, collect(log.Last, func(line string) string { return "   " + quote(line) })...)
			}
		}
	}
	return lines
}
