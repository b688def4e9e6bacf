package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/jsonpath"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
)

const (
	maxRows   = 100
	maxFields = 12
)

type listArgs struct {
	scope
	Kind     string `json:"kind"`
	Selector string `json:"selector"`
	Labels   bool   `json:"labels"`
	Fields   string `json:"fields"`
	Filter   string `json:"filter"`
	Count    bool   `json:"count"`
}

// listing gathers the rows of a list. It counts all that match, and keeps the first.
type listing struct {
	listArgs
	paths          []*jsonpath.JSONPath
	filter         *regexp.Regexp
	manyNamespaces bool

	heading       []string
	rows          [][]string
	seen, matched int
	// optional marks the server's columns that kubectl shows only if it is asked for more, and found the paths that some object has.
	optional, found map[string]bool
	// sample is the first row, whether or not it matches.
	sample string
	// groups counts the rows that have each set of values in the chosen fields.
	groups map[string]int
}

// ListResources prints the table that the API server makes for a kind, or chosen fields of each object.
var ListResources = reading((*client).listResources)

func (c *client) listResources(ctx context.Context, args listArgs) error {
	k, err := c.kindNamed(args.Kind)
	if err != nil {
		return err
	}
	l, err := newListing(args)
	if err != nil {
		return err
	}
	where, remark := "the cluster", ""
	if k.namespaced() {
		where, l.manyNamespaces = c.where(), c.namespace == everywhere
		remark, err = c.inScope(ctx, func(namespace string) error { return c.list(ctx, k, namespace, l) })
	} else {
		err = c.list(ctx, k, "", l)
	}
	if err != nil {
		return err
	}
	c.printf("%s", strings.Join(l.lines(k.Resource.Resource, where), "\n"))
	for _, caution := range append(l.cautions(), remark) {
		c.remark(caution)
	}
	return nil
}

// fieldPath matches one path in a list of them. A comma within brackets belongs to its path.
var fieldPath = regexp.MustCompile(`(\[[^\]]*\]|[^,\s])+`)

func newListing(args listArgs) (l *listing, err error) {
	l = &listing{listArgs: args, groups: map[string]int{}, optional: map[string]bool{}, found: map[string]bool{}}
	if l.filter, err = regexp.Compile("(?i)" + args.Filter); err != nil {
		return nil, fmt.Errorf("filter: %w", err)
	}
	written := fieldPath.FindAllString(args.Fields, -1)
	if len(written) > maxFields {
		return nil, fmt.Errorf("fields has %d paths, and the limit is %d", len(written), maxFields)
	}
	for _, one := range written {
		parsed := jsonpath.New(strings.Trim(one, "{}$.")).AllowMissingKeys(true)
		if err := parsed.Parse("{." + strings.Trim(one, "{}$.") + "}"); err != nil {
			return nil, fmt.Errorf("fields: %q is no path such as spec.containers[*].image: %w", one, err)
		}
		l.paths, l.heading = append(l.paths, parsed), append(l.heading, one)
	}
	return l, nil
}

func (c *client) list(ctx context.Context, k kind, namespace string, l *listing) error {
	prefix, include := path.Join("/apis", k.Resource.Group, k.Resource.Version), metav1.IncludeMetadata
	if k.Resource.Group == "" {
		prefix = "/api/v1"
	}
	if len(l.paths) > 0 {
		include = metav1.IncludeObject
	}
	for next := ""; ; {
		result := c.Discovery().RESTClient().Get().AbsPath(prefix).NamespaceIfScoped(namespace, namespace != "").Resource(k.Resource.Resource).
			SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").Param("includeObject", string(include)).
			Param("limit", fmt.Sprint(pageSize)).Param("continue", next).Param("labelSelector", strings.Trim(l.Selector+","+notSteps, ", ")).Do(ctx)
		if err := result.Error(); err != nil {
			return err
		}
		var table metav1.Table
		body, _ := result.Raw()
		if err := json.Unmarshal(body, &table); err != nil {
			return err
		}
		if err := l.add(table); err != nil {
			return err
		}
		next = table.Continue
		if next == "" {
			return nil
		}
	}
}

func (l *listing) add(table metav1.Table) error {
	if len(l.paths) == 0 && len(table.ColumnDefinitions) > 0 {
		l.heading = nil
		for _, column := range table.ColumnDefinitions {
			l.heading = append(l.heading, strings.ToUpper(column.Name))
			l.optional[strings.ToUpper(column.Name)] = column.Priority > 0
		}
	}
	for _, row := range table.Rows {
		object := &unstructured.Unstructured{}
		if len(row.Object.Raw) > 0 {
			if err := object.UnmarshalJSON(row.Object.Raw); err != nil {
				return err
			}
		}
		cells, err := l.cells(row, object)
		if err != nil {
			return err
		}
		group := strings.Join(cells, " | ")
		if len(l.paths) > 0 {
			cells = slices.Insert(cells, 0, object.GetName())
		} else {
			group = object.GetNamespace()
		}
		if l.manyNamespaces {
			cells = slices.Insert(cells, 0, object.GetNamespace())
		}
		if l.Labels {
			cells = append(cells, cell(labels.FormatLabels(object.GetLabels())))
		}
		// The filter sees each value whole, however much of it is shown.
		l.seen++
		whole := strings.Join(cells, " | ")
		l.sample = cmp.Or(l.sample, text.Clip(whole, maxMessage))
		if !l.filter.MatchString(whole) {
			continue
		}
		l.matched++
		l.groups[text.Clip(group, maxFields*maxMessage)]++
		if len(l.rows) < maxRows {
			for i := range cells {
				cells[i] = text.Clip(cells[i], maxMessage)
			}
			l.rows = append(l.rows, cells)
		}
	}
	return nil
}

func cell(value string) string {
	if value == "" || value == "<none>" {
		return "-"
	}
	return mask.Line(value, math.MaxInt)
}

func (l *listing) cells(row metav1.TableRow, object *unstructured.Unstructured) (cells []string, err error) {
	if len(l.paths) == 0 {
		for _, value := range row.Cells {
			cells = append(cells, cell(strings.TrimSuffix(fmt.Sprint(value), "<nil>")))
		}
		return cells, nil
	}
	content := presentable(object).Object
	for i, field := range l.paths {
		results, err := field.FindResults(content)
		if err != nil && !strings.Contains(err.Error(), "out of bounds") {
			return nil, fmt.Errorf("fields: %s: %w", l.heading[i], err)
		}
		var values []string
		for _, result := range slices.Concat(results...) {
			value, isText := result.Interface().(string)
			if !isText {
				value = text.JSON(result.Interface())
			}
			values, l.found[l.heading[i]] = append(values, value), true
		}
		cells = append(cells, cell(strings.Join(values, ", ")))
	}
	return cells, nil
}

func (l *listing) lines(resource, where string) []string {
	total := fmt.Sprintf("%d %s in %s", l.seen, resource, where)
	if l.Selector != "" {
		total += " with " + l.Selector
	}
	if l.Filter != "" {
		total = fmt.Sprintf("%d of %s match the filter", l.matched, total)
	}
	switch {
	case l.matched == 0, l.Count && len(l.paths) == 0 && !l.manyNamespaces:
		return []string{total + "."}
	case l.Count:
		var lines []string
		for _, group := range slices.SortedFunc(maps.Keys(l.groups), func(a, b string) int { return cmp.Or(l.groups[b]-l.groups[a], cmp.Compare(a, b)) }) {
			lines = append(lines, fmt.Sprintf("%d: %s", l.groups[group], group))
		}
		return append([]string{total + ":"}, first(lines, maxRows)...)
	case l.matched > len(l.rows):
		total += fmt.Sprintf("; the first %d are shown, so narrow with selector or filter", len(l.rows))
	}
	return append(l.table(), "("+total+".)")
}

// cautions tells an empty result from a question that could have no other.
func (l *listing) cautions() (lines []string) {
	switch {
	case l.seen == 0 && l.Selector != "":
		return []string{"A selector matches labels only. Leave it out and set labels to see them, or use filter for a status or a name."}
	case l.seen == 0:
		return nil
	case l.matched == 0:
		lines = append(lines, "The filter is matched against rows such as this one: "+l.sample)
	}
	for _, path := range l.heading[:len(l.paths)] {
		if !l.found[path] {
			lines = append(lines, "None of them has "+path+`. If that is unexpected, check the path with get-resource: a list needs [*], and a dot in a key is written \.`)
		}
	}
	return lines
}

// table leaves out the padding, and the optional columns that are empty in every row.
func (l *listing) table() (lines []string) {
	heading := slices.Clone(l.heading)
	if len(l.paths) > 0 {
		heading = slices.Insert(heading, 0, "NAME")
	}
	if l.manyNamespaces {
		heading = slices.Insert(heading, 0, "NAMESPACE")
	}
	if l.Labels {
		heading = append(heading, "LABELS")
	}
	for _, row := range append([][]string{heading}, l.rows...) {
		var kept []string
		for i, value := range row {
			if i >= len(heading) || !l.optional[heading[i]] || slices.ContainsFunc(l.rows, func(other []string) bool { return i < len(other) && other[i] != "-" }) {
				kept = append(kept, value)
			}
		}
		lines = append(lines, strings.Join(kept, " | "))
	}
	return lines
}
