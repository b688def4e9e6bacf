package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/logs"
	"reins.dev/reins/internal/toolbox/tool"
)

const (
	// pageSize is the most lines that Loki gives at once by default.
	pageSize = 5000
	// Reading stops at these limits. The lines are held, because they come newest first and are summarised oldest first.
	maxStoredLines, maxStoredBytes = 200000, 40 << 20
	storeTime                      = 20 * time.Second
)

// StoredLogsArgs are the arguments of QueryStoredLogs, which are those of query-logs.
type StoredLogsArgs struct {
	logs.Args
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Container string `json:"container"`
	// Previous changes nothing, because a store has the lines of every run.
	Previous bool `json:"previous"`
}

// selection is the lines that a store is asked for. Both ends of its time are included.
type selection struct {
	// pods is a regular expression for a whole name. It and container may be empty.
	namespace, pods, container string
	from, to                   time.Time
	oldestFirst                bool
	limit                      int
}

// record is one stored message, which may have several lines.
type record struct {
	at                              time.Time
	namespace, pod, container, text string
}

// page is a store's answer. It is partial if the store says that it could not search all that it has.
type page struct {
	records []record
	partial bool
}

// store returns the records of a selection that come first in its order.
type store func(context.Context, selection) (page, error)

// QueryStoredLogs reads the logs of pods, whether or not they still exist, from the store at $LOGS_URL.
func QueryStoredLogs(ctx context.Context, env tool.Env, args StoredLogsArgs) error {
	ctx, cancel := context.WithTimeout(ctx, storeTime)
	defer cancel()
	if strings.TrimSpace(args.Namespace) != "*" {
		return queryNamespace(ctx, env, args)
	}
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(append(otherNamespaces(), homeNamespace())))) {
		if namespace == "*" {
			fmt.Fprintln(env.Out, "(A store cannot list its namespaces, so only these were read. Name another to read it.)")
			continue
		}
		fmt.Fprintf(env.Out, "In namespace %s:\n", namespace)
		args.Namespace = namespace
		if err := queryNamespace(ctx, env, args); err != nil {
			return err
		}
	}
	return nil
}

func homeNamespace() string { return cmp.Or(tool.Namespace(), tool.Setting("POD_NAMESPACE")) }

// otherNamespaces are those that an administrator has opened to the Tool. They are not opened to every team that shares it.
func otherNamespaces() []string {
	if tool.Shared() {
		return nil
	}
	return tool.ListSetting("LOGS_NAMESPACES")
}

func queryNamespace(ctx context.Context, env tool.Env, args StoredLogsArgs) error {
	now := time.Now()
	query, err := args.Query(now)
	if err != nil {
		return err
	}
	name := strings.TrimSpace(args.Name[strings.LastIndex(args.Name, "/")+1:])
	wanted := selection{namespace: cmp.Or(args.Namespace, homeNamespace()), container: args.Container, oldestFirst: query.Head, limit: pageSize}
	if err := checkNames(name, wanted); err != nil {
		return err
	}
	wanted.pods, wanted.to = podsOf(name), cmp.Or(query.Until, now)
	wanted.from = cmp.Or(query.Since, wanted.to.Add(-24*time.Hour))
	if wanted.from.After(wanted.to) {
		return fmt.Errorf("since is %s, which is not in the past", args.Since)
	}
	read, err := openStore()
	if err != nil {
		return err
	}
	records, notes, err := readAll(ctx, read, wanted)
	if err != nil {
		return err
	}
	for _, note := range notes {
		fmt.Fprintln(env.Out, "("+note+")")
	}
	if len(records) == 0 {
		return explainAbsence(ctx, env.Out, read, name, wanted)
	}
	printStored(env.Out, records, query, now)
	return nil
}

var validName = regexp.MustCompile(`^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$`)

// checkNames lets only the names of Kubernetes objects into a query. A store has the logs of every namespace
// and knows nothing of RBAC, so other namespaces must be listed.
func checkNames(name string, wanted selection) error {
	home, others := homeNamespace(), otherNamespaces()
	for _, given := range []string{name, wanted.namespace, cmp.Or(wanted.container, "any")} {
		if !validName.MatchString(given) {
			return fmt.Errorf("%q is not the name of a workload, a pod, a container or a namespace", given)
		}
	}
	if wanted.namespace != home && tool.Shared() {
		return tool.OutsideTeam("namespace " + wanted.namespace)
	}
	if wanted.namespace != home && !slices.Contains(others, wanted.namespace) && !slices.Contains(others, "*") {
		return fmt.Errorf("the logs of namespace %s are outside what this tool was granted, so go on without them; "+
			"an administrator can list it in logsNamespaces in the ConfigMap reins-tools", wanted.namespace)
	}
	return nil
}

// podsOf matches a pod's own name, and the names that Kubernetes gives to the pods of a workload. A pod that is gone
// has no owner to ask, but what is generated has no vowels, so the pods of web-api are not taken for those of web.
func podsOf(name string) string {
	const generated = "[bcdfghjklmnpqrstvwxz2456789]"
	literal := func(s string) string { return strings.ReplaceAll(s, ".", "[.]") }
	expression := literal(name) + "(-[0-9]+|(-[0-9]+|-" + generated + "{6,10})?-" + generated + "{5})?"
	// A generated name keeps only the first 58 characters of what it is based on.
	if len(name) > 46 {
		expression += "|" + literal(text.Head(name+"-", 58)) + generated + "{5,16}"
	}
	return expression
}

// readAll pages through a selection. It returns the records oldest first, with a note on each part that it could not read.
func readAll(ctx context.Context, read store, wanted selection) (records []record, notes []string, err error) {
	pods := regexp.MustCompile("^(" + wanted.pods + ")$")
	// edge is the end of the time that moves with each page.
	edge, direction, unread := &wanted.to, -1, "Lines before %s were NOT READ: %s. Set until to read them."
	if wanted.oldestFirst {
		edge, direction, unread = &wanted.from, 1, "Lines after %s were NOT READ: %s. Set since to read them."
	}
	stop := func(reason string) {
		notes = append(notes, fmt.Sprintf(unread, edge.UTC().Format(time.RFC3339), reason))
	}
	for fetched, bytes := 0, 0; !wanted.from.After(wanted.to); {
		p, err := read(ctx, wanted)
		if errors.Is(err, errTooLarge) && wanted.limit > 10 {
			wanted.limit /= 4
			continue
		}
		if err != nil && fetched == 0 {
			return nil, nil, err
		} else if err != nil {
			stop(mask.Line(err.Error(), 200))
			break
		}
		if p.partial {
			notes = append(notes, "The store could search only a part of its data, so lines may be MISSING.")
		}
		slices.SortStableFunc(p.records, func(a, b record) int { return direction * a.at.Compare(b.at) })
		full := len(p.records) >= wanted.limit
		fetched += len(p.records)
		if full {
			// The page may end among lines of one time, so those are left for the next page.
			*edge = p.records[len(p.records)-1].at
			if whole := slices.IndexFunc(p.records, func(r record) bool { return r.at.Equal(*edge) }); whole > 0 {
				p.records = p.records[:whole]
			} else {
				notes = append(notes, fmt.Sprintf("Where over %d lines have one time, some were NOT READ.", wanted.limit))
				*edge = edge.Add(time.Duration(direction) * time.Millisecond)
			}
		}
		for _, r := range p.records {
			// A store that indexes names as words also answers with shop-test for shop.
			if r.namespace == wanted.namespace && pods.MatchString(r.pod) && r.container == cmp.Or(wanted.container, r.container) {
				records, bytes = append(records, r), bytes+len(r.text)
			}
		}
		if !full {
			break
		}
		if fetched >= maxStoredLines || bytes >= maxStoredBytes {
			stop("there are too many")
			break
		}
	}
	if !wanted.oldestFirst {
		slices.Reverse(records)
	}
	return records, slices.Compact(slices.Sorted(slices.Values(notes))), nil
}

// explainAbsence tells a wrong name from a store that has nothing of the namespace.
func explainAbsence(ctx context.Context, out io.Writer, read store, name string, wanted selection) error {
	if wanted.container != "" {
		name = "container " + wanted.container + " of " + name
	}
	fmt.Fprintf(out, "The store has no lines of %s in namespace %s from %s to %s UTC.\n", name, wanted.namespace, minute(wanted.from), minute(wanted.to))
	wanted.pods, wanted.container, wanted.limit = "", "", 1000
	p, err := read(ctx, wanted)
	if err != nil {
		return err
	}
	var others []string
	for _, r := range p.records {
		if r.namespace == wanted.namespace && r.pod != "" {
			others = append(others, mask.Line(r.pod+" ("+r.container+")", 120))
		}
	}
	if len(others) == 0 {
		fmt.Fprintln(out, "It has none of any pod there. The logs may have expired or not be collected, or logsFields in the ConfigMap reins-tools may be wrong.")
	} else {
		fmt.Fprintf(out, "Among the pods that it has are %s.\n", tool.Nearest(name, others, 8))
	}
	return nil
}

// printStored prints a section for each container, as query-logs does.
func printStored(out io.Writer, records []record, query logs.Query, now time.Time) {
	byContainer := map[string][]*record{}
	for i := range records {
		byContainer[records[i].container] = append(byContainer[records[i].container], &records[i])
	}
	var headings []string
	var digests []*logs.Digest
	for _, container := range slices.Sorted(maps.Keys(byContainer)) {
		digest, sources := logs.NewDigest(query), map[string]*logs.Source{}
		var pods []string
		for _, r := range byContainer[container] {
			if sources[r.pod] == nil {
				sources[r.pod], pods = digest.Source(r.pod), append(pods, r.pod)
			}
			for line := range strings.SplitSeq(strings.TrimSuffix(r.text, "\n"), "\n") {
				sources[r.pod].Add(r.at, line)
			}
		}
		for _, pod := range pods {
			sources[pod].Close()
		}
		digests = append(digests, digest)
		headings = append(headings, "Log of container "+cmp.Or(mask.Line(container, 80), "(unknown)")+" in "+some(pods, 2))
	}
	logs.Share(query.Lines, digests)
	for i, digest := range digests {
		fmt.Fprintf(out, "%s (%s):\n  %s\n", headings[i], digest.Extent(now), strings.Join(digest.Lines(now), "\n  "))
	}
}
