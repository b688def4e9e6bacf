package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

// logServer is a store, with the names of the fields in which collectors say where a line is from.
// Only Elasticsearch is asked for more than the first name of each.
type logServer struct {
	server
	namespace, pod, container []string
}

func openStore() (store, error) {
	connection, err := serverFor("LOGS")
	if err != nil {
		return nil, err
	}
	s, tenant := &logServer{server: connection}, tool.Setting("LOGS_TENANT")
	var read store
	switch kind := strings.ToLower(tool.Setting("LOGS_STORE")); kind {
	case "loki":
		read = s.loki
		s.addFields("namespace", "pod", "container")
		if tenant != "" {
			s.header.Set("X-Scope-OrgID", tenant)
		}
	case "victorialogs":
		read = s.victoriaLogs
		s.addFields("kubernetes.pod_namespace", "kubernetes.pod_name", "kubernetes.container_name")
		if account, project, _ := strings.Cut(tenant, ":"); tenant != "" {
			s.header.Set("AccountID", account)
			s.header.Set("ProjectID", cmp.Or(project, "0"))
		}
	case "elasticsearch", "opensearch":
		read = s.elasticsearch
		s.addFields("kubernetes.namespace_name", "kubernetes.pod_name", "kubernetes.container_name") // Fluent Bit and Fluentd
		s.addFields("kubernetes.namespace", "kubernetes.pod.name", "kubernetes.container.name")      // Filebeat and Elastic Agent
		s.header.Set("Content-Type", "application/json")
	default:
		return nil, fmt.Errorf("logsStore in the ConfigMap reins-tools is %q: an administrator must set it to loki, victorialogs, elasticsearch or opensearch", kind)
	}
	if fields := tool.ListSetting("LOGS_FIELDS"); len(fields) == 3 {
		s.namespace, s.pod, s.container = fields[:1], fields[1:2], fields[2:]
	} else if len(fields) > 0 {
		return nil, errors.New("logsFields in the ConfigMap reins-tools must name three fields: those of the namespace, the pod and the container")
	}
	return read, nil
}

func (s *logServer) addFields(namespace, pod, container string) {
	s.namespace, s.pod, s.container = append(s.namespace, namespace), append(s.pod, pod), append(s.container, container)
}

// record makes one of a message and the fields beside it. The copies let go of the rest of the page.
func (s *logServer) record(at time.Time, fields map[string]string, message string) record {
	value := func(names []string) (found string) {
		for _, name := range names {
			found = cmp.Or(found, fields[name])
		}
		return strings.Clone(found)
	}
	return record{at, value(s.namespace), value(s.pod), value(s.container), strings.Clone(message)}
}

func (s *logServer) loki(ctx context.Context, wanted selection) (p page, err error) {
	matchers := fmt.Sprintf("%s=%q", s.namespace[0], wanted.namespace)
	if wanted.pods != "" {
		matchers += fmt.Sprintf(",%s=~%q", s.pod[0], wanted.pods)
	}
	if wanted.container != "" {
		matchers += fmt.Sprintf(",%s=%q", s.container[0], wanted.container)
	}
	// Loki leaves out the end of a range.
	query := url.Values{
		"query": {"{" + matchers + "}"}, "limit": {fmt.Sprint(wanted.limit)}, "direction": {"backward"},
		"start": {fmt.Sprint(wanted.from.UnixNano())}, "end": {fmt.Sprint(wanted.to.UnixNano() + 1)},
	}
	if wanted.oldestFirst {
		query.Set("direction", "forward")
	}
	body, err := s.call(ctx, "/loki/api/v1/query_range", query, nil)
	if err != nil {
		return p, err
	}
	var answer struct {
		Warnings []string
		Data     struct {
			ResultType string
			Result     []struct {
				Stream map[string]string
				Values [][2]string
			}
		}
	}
	if json.Unmarshal(body, &answer) != nil || answer.Data.ResultType != "streams" {
		return p, unexpected("Loki", body)
	}
	for _, result := range answer.Data.Result {
		for _, value := range result.Values {
			nanoseconds, err := strconv.ParseInt(value[0], 10, 64)
			if err != nil {
				return p, unexpected("Loki", body)
			}
			p.records = append(p.records, s.record(time.Unix(0, nanoseconds), result.Stream, value[1]))
		}
	}
	p.partial = len(answer.Warnings) > 0
	return p, nil
}

func (s *logServer) victoriaLogs(ctx context.Context, wanted selection) (p page, err error) {
	query := fmt.Sprintf("_time:[%s, %s] %q:=%q", precisely(wanted.from), precisely(wanted.to), s.namespace[0], wanted.namespace)
	if wanted.pods != "" {
		query += fmt.Sprintf(" %q:~%q", s.pod[0], "^("+wanted.pods+")$")
	}
	if wanted.container != "" {
		query += fmt.Sprintf(" %q:=%q", s.container[0], wanted.container)
	}
	order := "_time desc"
	if wanted.oldestFirst {
		order = "_time"
	}
	body, err := s.call(ctx, "/select/logsql/query", url.Values{"query": {fmt.Sprintf("%s | sort by (%s) limit %d", query, order, wanted.limit)}}, nil)
	if err != nil {
		return p, err
	}
	for line := range bytes.Lines(body) {
		document := gjson.ParseBytes(line)
		at, err := time.Parse(time.RFC3339Nano, document.Get("_time").Str)
		if err != nil {
			return p, unexpected("VictoriaLogs", line)
		}
		p.records = append(p.records, s.recordOf(at, document))
	}
	return p, nil
}

// precisely writes all nine decimals. VictoriaLogs takes a shorter time at the end of a range to mean the whole of that second.
func precisely(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000000Z") }

func (s *logServer) elasticsearch(ctx context.Context, wanted selection) (p page, err error) {
	// A dynamic mapping keeps the exact value in a subfield, and an explicit one in the field itself.
	match := func(how string, fields []string, value string) string {
		var ways []any
		for _, field := range fields {
			ways = append(ways, map[string]any{how: map[string]string{field: value}}, map[string]any{how: map[string]string{field + ".keyword": value}})
		}
		return `,{"bool":{"should":` + text.JSON(ways) + `}}`
	}
	filters := fmt.Sprintf(`{"range":{"@timestamp":{"gte":%q,"lte":%q,"format":"strict_date_optional_time_nanos"}}}`, precisely(wanted.from), precisely(wanted.to))
	filters += match("term", s.namespace, wanted.namespace)
	if wanted.pods != "" {
		filters += match("regexp", s.pod, wanted.pods)
	}
	if wanted.container != "" {
		filters += match("term", s.container, wanted.container)
	}
	order := "desc"
	if wanted.oldestFirst {
		order = "asc"
	}
	// Times are often only milliseconds, so the lines of a stack trace need more to keep their order.
	body, err := s.call(ctx, "/_search", nil, fmt.Appendf(nil, `{"size":%d,"track_total_hits":false,"query":{"bool":{"filter":[%s]}},"sort":[`+
		`{"@timestamp":{"order":%[3]q,"numeric_type":"date_nanos","unmapped_type":"date"}},{"log.offset":{"order":%[3]q,"unmapped_type":"long"}},{"_doc":%[3]q}]}`, wanted.limit, filters, order))
	if err != nil {
		return p, err
	}
	answer := gjson.ParseBytes(body)
	hits := answer.Get("hits.hits")
	if !hits.IsArray() || !gjson.ValidBytes(body) {
		return p, unexpected("Elasticsearch or OpenSearch", body)
	}
	// A pattern that fits no index is no error to the server.
	if shards := answer.Get("_shards.total"); shards.Exists() && shards.Int() == 0 && !answer.Get("_clusters").Exists() {
		return p, errors.New("no index that this Tool may read fits the pattern at the end of logsURL, so nothing was searched")
	}
	for _, hit := range hits.Array() {
		p.records = append(p.records, s.recordOf(time.Unix(0, hit.Get("sort.0").Int()), hit.Get("_source")))
	}
	p.partial = answer.Get("timed_out").Bool() || answer.Get("_shards.failed").Int() > 0 ||
		answer.Get("_clusters.successful").Int() < answer.Get("_clusters.total").Int()
	return p, nil
}

// recordOf reads a document. If the collector has taken a JSON line apart, its level, message and error are put together again.
func (s *logServer) recordOf(at time.Time, document gjson.Result) record {
	fields := map[string]string{}
	collect(fields, "", document)
	// A document with no field that is known to hold a message is shown whole.
	message := document.Raw
	for _, name := range []string{"body", "msg", "message", "log", "_msg"} {
		if value, found := fields[name]; found {
			message = value
		}
	}
	parts := map[string]string{}
	for _, name := range []string{"level", "log.level", "severity", "error", "err", "error.message", "err.message", "exception", "stack", "stacktrace", "error.stack_trace", "err.stack"} {
		if fields[name] != "" && !strings.Contains(message, fields[name]) {
			parts[name] = fields[name]
		}
	}
	if len(parts) > 0 && !strings.HasPrefix(message, "{") {
		parts["msg"] = message
		message = text.JSON(parts)
	}
	return s.record(at, fields, message)
}

// collect names each value by its path, so that {"a":{"b":1}} and {"a.b":1} are alike.
func collect(fields map[string]string, prefix string, object gjson.Result) {
	object.ForEach(func(key, value gjson.Result) bool {
		if value.IsObject() && strings.Count(prefix, ".") < 4 {
			collect(fields, prefix+key.Str+".", value)
		} else {
			fields[prefix+key.Str] = value.String()
		}
		return true
	})
}
