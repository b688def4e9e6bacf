package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/config/tools"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/toolbox/git"
	"reins.dev/reins/internal/toolbox/tool"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shipped[T any](t *testing.T, kind string) []T {
	var objects []T
	sets, err := fs.Glob(tools.Sets, "*.yaml")
	must(t, err)
	for _, set := range sets {
		content, err := tools.Sets.ReadFile(set)
		must(t, err)
		for document := range strings.SplitSeq(string(content), "\n---\n") {
			if strings.Contains(document, "\nkind: "+kind+"\n") {
				var object T
				must(t, yaml.UnmarshalStrict([]byte(document), &object))
				objects = append(objects, object)
			}
		}
	}
	return objects
}

func jsonTypes(args reflect.Type) map[string]string {
	types := map[string]string{}
	for _, field := range reflect.VisibleFields(args) {
		if !field.Anonymous {
			kind := field.Type.Kind()
			if kind == reflect.Pointer {
				kind = field.Type.Elem().Kind()
			}
			types[field.Tag.Get("json")] = map[reflect.Kind]string{
				reflect.String: "string", reflect.Bool: "boolean", reflect.Map: "object",
				reflect.Int: "integer", reflect.Int32: "integer", reflect.Int64: "integer",
			}[kind]
		}
	}
	return types
}

func TestManifestsAgreeWithPrograms(t *testing.T) {
	all := maps.Clone(programs)
	maps.Copy(all, git.Programs)
	unused := maps.Clone(all)
	for _, manifest := range shipped[reins.Tool](t, "Tool") {
		name, spec := manifest.Name, manifest.Spec
		_, err := registry.Compile(name, spec)
		must(t, err)
		if spec.Script != "" {
			continue
		}
		program, exists := all[spec.Command[1]]
		delete(unused, spec.Command[1])
		if !exists {
			t.Fatalf("%s: no such program", name)
		}
		var schema struct {
			Properties map[string]struct{ Type string }
		}
		must(t, json.Unmarshal(spec.Parameters.Raw, &schema))
		declared := map[string]string{}
		for property, value := range schema.Properties {
			declared[property] = value.Type
		}
		if taken := jsonTypes(program.Args); !maps.Equal(declared, taken) {
			t.Errorf("%s declares %v, and its program takes %v", name, declared, taken)
		}
		guarded := spec.Risk != reins.RiskLow && spec.Approval == "" && spec.Lock != "" &&
			slices.Equal(spec.Preview, append(slices.Clone(spec.Command), "--preview")) &&
			len(spec.Verify) > 2 && slices.Equal(spec.Verify[:3], append(slices.Clone(spec.Command), "--verify"))
		if spec.Command[0] == "reins-git" {
			awaited := spec.Risk != reins.RiskLow && spec.Approval == "" && spec.Await != nil && slices.Contains(spec.Preview, "--preview")
			if awaited != program.Changes {
				t.Errorf("%s: exactly the tools that open pull requests have approval, preview and await", name)
			}
		} else if guarded != program.Changes || (spec.Sandbox.ServiceAccountName == "reins-change") != program.Changes {
			t.Errorf("%s: exactly the tools that change things have approval, preview, verify, lock and the right to", name)
		}
		if spec.Sandbox.Network == reins.NetworkOpen &&
			!(slices.Contains(spec.ExitCodes.Retry, tool.ExitTransient) && slices.Contains(spec.ExitCodes.Fatal, tool.ExitDenied)) {
			t.Errorf("%s does not map its exit codes", name)
		}
	}
	for name := range unused {
		t.Errorf("no Tool runs %s", name)
	}
}

func TestRolesAreNarrow(t *testing.T) {
	roles := shipped[rbacv1.Role](t, "Role")
	if len(roles) != 4 {
		t.Fatalf("got %d roles", len(roles))
	}
	for _, role := range append(roles, shipped[rbacv1.Role](t, "ClusterRole")...) {
		for _, rule := range role.Rules {
			for _, word := range slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs) {
				if slices.Contains([]string{"*", "secrets", "pods/exec", "pods/attach", "nodes/proxy", reins.GroupVersion.Group}, word) {
					t.Errorf("%s grants %s", role.Name, word)
				}
			}
			if role.Name != "reins-change" && slices.ContainsFunc(rule.Verbs, func(verb string) bool { return verb != "get" && verb != "list" }) {
				t.Errorf("%s may %v", role.Name, rule.Verbs)
			}
		}
	}
}

// call runs a tool, and returns its exit code, its output and its notes or error, in one string.
func call(t *testing.T, args string, commandLine ...string) string {
	file := filepath.Join(t.TempDir(), "args.json")
	must(t, os.WriteFile(file, []byte(args), 0o600))
	t.Setenv("REINS_ARGS", file)
	var out strings.Builder
	err := Main(t.Context(), commandLine, &out, &out)
	if err != nil {
		out.WriteString(err.Error())
	}
	return fmt.Sprint(tool.ExitCode(err), " ", out.String())
}

func expect(t *testing.T, got, wantPrefix string) {
	t.Helper()
	if !strings.HasPrefix(got, wantPrefix) {
		t.Errorf("got  %q\nwant %q", got, wantPrefix)
	}
}

func TestCommandLine(t *testing.T) {
	expect(t, call(t, "{}", "query-log"), `1 no tool "query-log"; there are query-logs, `)
	expect(t, call(t, "{}", "delete-pod", "web", "--preview"), `1 unexpected "web"`)
	expect(t, call(t, "{}", "write-file", "--preview"), "1 flag provided but not defined")
	expect(t, call(t, `{"paht": "a"}`, "read-file"), `1 arguments: json: unknown field "paht"`)
	expect(t, call(t, "{}", "mcp", "--tool", "a", "--", "sh", "-c", "echo no config >&2; exit 1"), "1 starting the MCP server sh: ")
}

func TestFiles(t *testing.T) {
	outside := t.TempDir()
	root := filepath.Join(outside, "workspace")
	must(t, os.Mkdir(root, 0o755))
	for name, content := range map[string]string{
		"../private": "private", "lines.txt": "\ufeffa\r\nb\r\nc\r\n", "latin.txt": "caf\xe9", "empty": "",
		"run.sh": "# drain the queue first\n# then stop\nstop\n", "steps.md": "# Failover\n```\n# promote the replica\n# and wait\npromote\n```\n",
		"db.md": "# Database\nThe database is large.\n\n## Backups\nA backup is kept for 35 days.\n", "zh.md": "# 运维\n数据库备份保留三十五天。\n# 发布\n周五不发布。\n",
	} {
		must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	must(t, os.Symlink("..", filepath.Join(root, "up")))
	must(t, os.Mkdir(filepath.Join(root, "shut"), 0o755))
	must(t, os.Symlink("nowhere", filepath.Join(root, "shut", "gone")))
	for _, test := range [][3]string{
		{"read-file", `{"path": "lines.txt"}`, "0 a\nb\nc\n"},
		{"read-file", `{"path": "lines.txt", "from": 2, "lines": 1}`, "0 These are lines 2 to 2 of 3.\nb\n"},
		{"read-file", `{"path": "lines.txt", "from": 2, "lines": 9}`, "0 These are lines 2 to 3 of 3.\n"},
		{"read-file", `{"path": "empty"}`, "0 The file is empty."},
		{"list-files", `{"path": "shut"}`, "0 These cannot be read, or are links that lead out: shut/gone"},
		{"read-file", `{"path": "lines.txt", "from": 9}`, "1 lines.txt has only 3 lines"},
		{"read-file", `{"path": "latin.txt"}`, "1 latin.txt is not UTF-8 text; if it is text, name its encoding"},
		{"read-file", `{"path": "latin.txt", "encoding": "windows-1252"}`, "0 café"},
		{"read-file", `{"path": "line.txt"}`, `1 no file "line.txt"; there are lines.txt, `},
		{"read-file", `{"path": "../private"}`, `1 "../private" is outside`},
		{"read-file", `{"path": "` + outside + `/private"}`, `1 "` + outside + `/private" is outside`},
		{"read-file", `{"path": "up/private"}`, "1 statat up/private: path escapes"},
		{"write-file", `{"path": "up/new", "content": "x"}`, "1 "},
		{"search-files", `{"query": "private"}`, "0 Not searched, for being too large, unreadable or not UTF-8 text: latin.txt, up, shut/gone\nNothing matches"},
		{"search-files", `{"query": "the kafka password?", "path": "db.md"}`, "0 db.md:"},
		{"search-files", `{"query": "drain", "path": "run.sh"}`, "0 run.sh:1\n# drain the queue first\n# then stop\nstop"},
		{"search-files", `{"query": "replica", "path": "steps.md"}`, "0 steps.md:1 # Failover\n```\n# promote the replica\n"},
		{"search-files", `{"query": "how long are database backups kept", "path": "db.md"}`, "0 db.md:4 ## Backups\nA backup is kept"},
		{"search-files", `{"query": "备份保留多久", "path": "zh.md"}`, "0 zh.md:1 # 运维\n数据库备份"},
		{"write-file", `{"path": "out/a", "content": "1"}`, "0 Wrote 1 bytes"},
		{"write-file", `{"path": "out/a", "content": "2", "append": true}`, "0 Wrote 1 bytes to out/a, after the 1 that"},
		{"list-files", `{"path": "out"}`, "0 out/a (2 bytes)\n"},
		{"write-file", `{"path": "out/a", "content": "3"}`, "0 Wrote 1 bytes to out/a, in place of the 2 that"},
		{"generate-report", `{"title": "A\nB", "content": "c", "evidence": "# d\r\ne", "path": "r.md"}`, "0 # A B\n\nc\n\n## Evidence\n\n    # d\n    e\n"},
		{"read-file", `{"path": "r.md"}`, "0 # A B\n"},
	} {
		expect(t, call(t, test[1], test[0], "--root", root), test[2])
	}
	if got := call(t, `{"query": "the kafka password?", "path": "db.md"}`, "search-files", "--root", root); !strings.HasSuffix(got, "(No file has these words of the query: kafka password?)\n") {
		t.Errorf("the words that were not found are not named: %q", got)
	}
	if _, err := os.Stat(filepath.Join(outside, "new")); err == nil {
		t.Error("a write left the workspace")
	}
}

func TestQueryData(t *testing.T) {
	const two = `[{"a":"x","n":1250.5},{"a":"y","n":-2}]`
	for _, test := range []struct{ file, content, args, want string }{
		{content: "a,n\nx,1250.50\ny,-2\n", want: "0 " + two},
		{content: "\ufeffsep=;\r\na ; n;\r\n\r\nx;1.250,50;\r\ny;-2;\r\n;;\r\n", want: "0 " + two},
		{content: "\xff\xfea\x00\t\x00n\x00\n\x00x\x00\t\x001\x00", want: `0 [{"a":"x","n":1}]`},
		{content: "a,n\nx,\"$1,250.50\"\ny,($2.00)\n", want: "0 " + two},
		{content: "a,n\nx,１２５０．５\ny,−2\n", want: "0 " + two},
		{content: "Sales,\na,n\nx,1250.5\ny,-2\nTotal,1248.5\n", want: "0 The header is line 2; what is above it was left out.\n" +
			"Line 5, [\"Total\",\"1248.5\"], is a total, a remark or the header again, and was left out.\n" + two},
		{content: "a,n\nx,\"1,250\"\n", want: `1 t.csv: column "n" has "1,250" on line 2, where the mark may be`},
		{content: "a,n\nx,\"1,250\"\n", args: `, "decimal": "."`, want: `0 [{"a":"x","n":1250}]`},
		{content: "n\n1,5\n2,25\n", want: `0 [{"n":1.5},{"n":2.25}]`},
		{content: "zip,id\n01234,9007199254740993\n", want: `0 [{"id":9007199254740993,"zip":"01234"}]`},
		{content: "n,n\n1,N/A\n,2\n", want: `0 [{"n":1,"n_2":null},{"n":null,"n_2":2}]`},
		{content: "a,n\nx,$1\ny,€2\n", want: `0 Column "n" is text, not numbers, because line 3 has "€2"`},
		{content: "d\n31/01/2026\n1/2/2026\n", want: `0 [{"d":"2026-01-31"},{"d":"2026-02-01"}]`},
		{content: "d\n1/2/2026\n", want: `0 Column "d" stays text`},
		{content: "a,n\n5\" disk,1\n", want: `0 [{"a":"5\" disk","n":1}]`},
		{content: "a,n\n\"x,1\ny,2\n", want: "1 t.csv: record on line 2"},
		{content: "a,n\nx,1\nx,y,2\nz,3\n", want: "1 t.csv: line 3, "},
		{content: "x,1\ny,2\n", want: "1 t.csv: line 1, "},
		{content: "x,1\n", args: `, "header": 0`, want: `0 [{"column1":"x","column2":1}]`},
		{content: "a,n\nx,1\n", args: `, "query": ""`, want: `0 The input is array of 1 {"a": string, "n": number}`},
		{content: "a,n\nx,1\n", args: `, "query": "map(.N) | add"`, want: `0 The input has no field "N", so`},
		{content: "a,n\nx,1\n", args: `, "query": "map(select(.[\"a b\"] == 1 or .A == 1)) | length"`, want: `0 The input has no field "A" or "a b", so`},
		{content: "a,n\nx,1\n", args: `, "query": "map({b: .a} | .c = 1 | .b, .c) | .[0]"`, want: `0 "x"`},
		{content: "a,n\nx,1\n", args: `, "query": ".[7]"`, want: "0 A name that does not exist gives null."},
		{content: "a,n\nx,1\n", args: `, "query": ".[] | select(.n > 1)"`, want: "0 The query gave no result."},
		{content: "a,used\nx,9%\n", want: `0 Column "used" is text, which jq takes to be greater than any number`},
		{content: " \n", want: "1 t.csv: the file is empty"},
		{file: "t.json", content: `{"id": 12345678901234567890}`, want: `0 {"id":12345678901234567890}`},
		{file: "t.json", content: "{\n\"a\": 1,\n}", want: "1 t.json: line 3 is not valid JSON"},
		{content: strings.Repeat(";", 6_000_000), want: "1 t.csv: the table has more than"},
		{file: "t.json", content: "[" + strings.Repeat("{},", 2_000_000) + "{}]", want: "1 t.json: it has more objects and values"},
		{file: "t.yaml", content: strings.Repeat("- 1\n", 600_000), want: "1 t.yaml: it has more than"},
		{file: "t.jsonl", content: `{"a": 1}`, want: `0 [{"a":1}]`},
		{file: "t.yaml", content: "country: NO\nzip: 0123\n1: 2026-01-31\n", want: `0 {"1":"2026-01-31","country":"NO","zip":"0123"}`},
		{file: "t.yaml", content: "a: &a {x: 1}\nb: {<<: *a}\n---\n- 2\n---\n", want: `0 [{"a":{"x":1},"b":{"x":1}},[2]]`},
	} {
		root, file := t.TempDir(), cmp.Or(test.file, "t.csv")
		must(t, os.WriteFile(filepath.Join(root, file), []byte(test.content), 0o600))
		expect(t, call(t, `{"query": ".", "path": "`+file+`"`+test.args+`}`, "query-data", "--root", root), test.want)
	}
}

func TestRemote(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a host that is not allowed was called") }))
	defer other.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path + r.FormValue("query") {
		case "/page":
			w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
			fmt.Fprint(w, "<style>p{}</style><h1>Caf\xe9</h1><p>All <b>good</b></p><script>x</script>")
		case "/status":
			w.Header().Set("Content-Type", "Text/HTML")
			fmt.Fprint(w, `<table><tr><td>Mail<td><td><img alt="down"></table><pre>a 1`+"\n<b>b</b> 2</pre>")
		case "/app":
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, "<div></div><script>draw()</script>")
		case "/health":
			http.Redirect(w, r, "/page", http.StatusFound)
		case "/away":
			http.Redirect(w, r, other.URL, http.StatusFound)
		case "/api/v1/query(":
			http.Error(w, `{"status":"error","error":"unclosed left parenthesis"}`, http.StatusBadRequest)
		case "/api/v1/querydenied":
			w.WriteHeader(http.StatusForbidden)
		default:
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer server.Close()
	expect(t, call(t, `{"url": "`+server.URL+`"}`, "http-get"), "1 no host is allowed")
	t.Setenv("ALLOWED_HOSTS", "*.example.com, "+server.Listener.Addr().String())
	t.Setenv("PROMETHEUS_URL", server.URL+"/")
	for _, test := range [][3]string{
		{"http-get", `{"url": "` + server.URL + `/page"}`, "0 HTTP 200 OK\nCafé\nAll good\n"},
		{"http-get", `{"url": "` + server.URL + `/status"}`, "0 HTTP 200 OK\n| Mail | | [down]\na 1\nb 2\n"},
		{"http-get", `{"url": "` + server.URL + `/app"}`, "0 HTTP 200 OK\nThe page has no text."},
		{"http-get", `{"url": "` + server.URL + `/health"}`, "0 HTTP 200 OK\n(This is the answer of " + server.URL + "/page, "},
		{"http-get", `{"url": "` + server.URL + `/away"}`, `1 Get "` + other.URL + `": refused`},
		{"http-get", `{"url": "` + other.URL + `"}`, "1 the host "},
		{"http-get", `{"url": "` + server.URL + "@" + other.Listener.Addr().String() + `"}`, "1 the host "},
		{"http-get", `{"url": "web/healthz"}`, `1 "web/healthz" is not a URL`},
		{"query-metrics", `{"query": "up", "since": "lately"}`, `1 "lately" is no time`},
		{"query-metrics", `{"query": "("}`, "1 the server answered 400 Bad Request: unclosed left parenthesis"},
		{"query-metrics", `{"query": "denied"}`, "77 "},
		{"query-metrics", `{"query": "down"}`, "75 "},
	} {
		expect(t, call(t, test[1], test[0]), test[2])
	}
}

func TestMCPTrustsTheBundle(t *testing.T) {
	offered := sdk.NewServer(&sdk.Implementation{Name: "echo"}, nil)
	sdk.AddTool(offered, &sdk.Tool{Name: "greet"}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "hello"}}}, nil, nil
	})
	server := httptest.NewTLSServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return offered }, nil))
	defer server.Close()
	expect(t, call(t, "{}", "mcp", "--tool", "greet", "--url", server.URL), "75 connecting")
	t.Setenv("CA_BUNDLE", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	expect(t, call(t, "{}", "mcp", "--tool", "greet", "--url", server.URL), "0 hello")
}
