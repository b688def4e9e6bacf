package logs

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

var start = time.Date(2026, 1, 31, 16, 5, 0, 0, time.UTC)

// stamped writes a log as the kubelet does, with a line every millisecond.
func stamped(log string) io.Reader {
	var out strings.Builder
	at := start
	for line := range strings.Lines(log) {
		out.WriteString(at.Format(time.RFC3339Nano) + " " + line)
		at = at.Add(time.Millisecond)
	}
	return strings.NewReader(out.String())
}

type fataler interface{ Fatal(...any) }

func digest(t fataler, args Args, logs ...string) *Digest {
	query, err := args.Query(start)
	if err != nil {
		t.Fatal(err)
	}
	d := NewDigest(query)
	for i, log := range logs {
		if err := d.Source(fmt.Sprint("pod-", i)).Read(stamped(log)); err != nil {
			t.Fatal(err)
		}
	}
	return d
}

var prefix = regexp.MustCompile(`(?m)^16:0\d:\d\d `)

// shown returns what is printed, without the times in front.
func shown(t fataler, args Args, logs ...string) string {
	return prefix.ReplaceAllString(strings.Join(digest(t, args, logs...).Lines(start), "\n"), "")
}

func repeat(count int, line func(i int) string) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(line(i) + "\n")
	}
	return out.String()
}

func numbered(format string, count int) string {
	return repeat(count, func(i int) string { return fmt.Sprintf(format, i+1) })
}

// word returns a different word of letters for each number.
func word(n int) string {
	return "n" + strings.Map(func(r rune) rune { return r - '0' + 'k' }, fmt.Sprint(n))
}

func traceback(function, exception string) string {
	return "Traceback (most recent call last):\n  File \"main.py\", line 9, in serve\n    handle()\n" +
		"  File \"app.py\", line 4, in " + function + "\n    " + function + "()\n" + exception + "\n"
}

var traces = map[string]struct{ text, headline string }{
	"Python": {"ERROR:app:request failed\n" + traceback("load", "KeyError: 'id'") +
		"\nDuring handling of the above exception, another exception occurred:\n\n" + traceback("save", "shop.Conflict: taken"), "shop.Conflict: taken"},
	"Java": {"ERROR [main] Order failed\njava.lang.IllegalStateException: no pool\n\tat shop.Pool.get(Pool.java:12)\n" +
		"Caused by: java.net.ConnectException: refused\n\tat java.net.Socket.connect(Socket.java:6)\n\t... 3 more\n", "Caused by: java.net.ConnectException: refused"},
	"Go": {"panic: nil map\n[signal SIGSEGV: segmentation violation]\n\ngoroutine 1 [running]:\nmain.(*Cart).Add(0x0, {0x1, 0x2})\n\t/app/cart.go:12 +0x1d\n" +
		"created by main.main in goroutine 1\n\t/app/main.go:5 +0x2\nexit status 2\n", "panic: nil map"},
	"zap":     {"x\tERROR\tsync failed\nshop/cart.(*Cart).Sync\n\t/app/cart.go:12\nmain.main\n\t/app/main.go:5\n", "x ERROR sync failed"},
	"MyBatis": {"org.shop.SqlException: bad query\n### It is in Mapper.xml\n\tat shop.Db.read(Db.java:1)\n", "org.shop.SqlException: bad query"},
	"Node": {"/app/index.js:3\n  throw err;\n  ^\n\nError: connect ECONNREFUSED\n    at connect (node:net:1:2)\n    at run (/app/index.js:3:9) {\n  code: 'ECONNREFUSED'\n}\n",
		"Error: connect ECONNREFUSED"},
}

func TestAStackTraceIsOneEntry(t *testing.T) {
	for language, trace := range traces {
		log := numbered("served %d", 100) + trace.text + numbered("served %d", 100)
		if got := shown(t, Args{}, log); !strings.Contains(got, trace.text) {
			t.Errorf("%s is not whole in\n%s", language, got)
		}
		if got := shown(t, Args{Filter: strings.ReplaceAll(regexp.QuoteMeta(trace.headline), " ", `\s`)}, log); got+"\n" != trace.text {
			t.Errorf("%s: a filter gave\n%s", language, got)
		}
		got := digest(t, Args{}, log+trace.text+trace.text).Highlights()
		if len(got.Errors) != 1 || got.Errors[0].Text != trace.headline || got.Errors[0].Count != 3 || got.Last[0] != "served 100" || got.Last[2] != trace.headline {
			t.Errorf("%s: got %+v", language, got)
		}
	}
}

func TestWhatIsShown(t *testing.T) {
	three := traceback("a", "KeyError: 'a'") + "retrying\n" + traceback("b", "ValueError: b") + "retrying\n" + traceback("a", "OSError: c")
	padded := func(cause string) string {
		return `{"trace":"` + strings.Repeat("x", 640) + `","level":"error","msg":"query failed","error":"` + cause + `"}` + "\n"
	}
	for name, test := range map[string]struct {
		args      Args
		log, want string
	}{
		"tracebacks that share frames": {log: three, want: strings.TrimSpace(three)},
		"a log that fits":              {log: "a\nb\na\n", want: "a\nb\na"},
		"CRLF, a mark and colours":     {log: "\ufeffa\r\n\x1b[31m错误\x1b[0m\r\n\xffb\x07", want: "a\n错误\n\ufffdb"},
		"errors far into JSON": {log: padded("disk full") + padded("bad password"),
			want: `ERROR query failed error="disk full" trace=` + strings.Repeat("x", 640) + "\n" + `ERROR query failed error="bad password" trace=` + strings.Repeat("x", 640)},
		"JSON with a stack": {log: `{"level":50,"time":1769875500000,"err":{"type":"E","stack":"Error: x\n    at f (a.js:1)"},"msg":"\u5931\u8d25"}`,
			want: "ERROR 失败 err.type=E\nError: x\n    at f (a.js:1)"},
		"logfmt":                  {log: `ts=2026-01-31T16:05:00Z caller=a.go:1 err="no route" level=warn msg="slow down"`, want: `WARN slow down err="no route" caller=a.go:1`},
		"what only looks like it": {log: "{a}\na=1 b=2\nlevel=3 reached", want: "{a}\na=1 b=2\nlevel=3 reached"},
		"one error and one rare line among many": {
			log:  numbered("GET /a/%d ok", 20000) + "INFO settings reloaded\n" + numbered("GET /a/%d ok", 20000) + "ERROR pool is empty\n" + numbered("GET /a/%d ok", 40000),
			want: "GET /a/1 ok [first of 80000]\nINFO settings reloaded\nGET /a/19999 ok\nGET /a/20000 ok\nERROR pool is empty\nGET /a/40000 ok [last of 80000 in 1m20s]"},
		"a number that climbs": {log: repeat(68000, func(i int) string { return fmt.Sprint("query took ", time.Duration(100+i*5900/67999)*time.Millisecond) }),
			want: "query took 100ms [first of 68000]\nquery took 6s [last of 68000 in 1m8s; took 100ms..6s]"},
		"a spike between the ends": {log: strings.Repeat("heap=9MB\n", 2000) + "heap=2GB\n" + strings.Repeat("heap=9MB\n", 2000),
			want: "heap=9MB [x4001 similar in 4s; heap 9MB..2GB with its peak at 16:05:02]"},
		"a status is not a number": {args: Args{Lines: 3}, log: "GET /a 503 3ms\n" + strings.Repeat("GET /a 200 3ms\n", 9), want: "GET /a 503 3ms\nGET /a 200 3ms [x9]"},
		"names do not bury a rare line": {
			log:  "cache is off\n" + repeat(9000, func(i int) string { return "login by " + word(i) + " accepted" }) + "login by root revoked\n",
			want: "cache is off\nlogin by nk accepted [first of 9000]\nlogin by nsttt accepted [last of 9000 in 9s; words vary]\nlogin by root revoked"},
		"errors that do not fit": {args: Args{Lines: 2}, log: "ERROR a\nERROR b\nok\nERROR c\n",
			want: "(Not shown: 1 more ERROR and 1 other entry. Query the log with a filter or more lines.)\nERROR a\nERROR c"},
		"a trace that does not fit": {args: Args{Lines: 4}, log: "a.BException: x\n" + numbered("\tat f%d()", 1000) + "Caused by: a.CException: y\n\tat g()\n",
			want: "a.BException: x\n\tat f1()\n  (999 lines left out)\nCaused by: a.CException: y\n\tat g()"},
		"more traces than room": {args: Args{Lines: 3}, log: traceback("a", "KeyError: 'a'") + traceback("b", "ValueError: b") + traceback("a", "OSError: c"),
			want: "KeyError: 'a' [1 of its 6 lines]\nValueError: b [1 of its 6 lines]\nOSError: c [1 of its 6 lines]"},
		"the program's own clock": {args: Args{Lines: 5}, log: strings.Repeat("03:05:00 tick\n", 36),
			want: "(A line's first time is when it was written, in UTC. A second time is by the program's own clock.)\n03:05:00 tick [x36]"},
		"no match":               {args: Args{Filter: "z"}, log: "a\n", want: "(No line matches the filter.)"},
		"a match across colours": {args: Args{Filter: "^error disk"}, log: "a\n\x1b[31mERROR\x1b[0m disk\n", want: "ERROR disk"},
		"a match as shown":       {args: Args{Filter: "ERROR 失败"}, log: `{"msg":"\u5931\u8d25","level":"error"}`, want: "ERROR 失败"},
		"a match as written":     {args: Args{Filter: "level=error"}, log: "level=info msg=a\nlevel=error msg=b", want: "ERROR b"},
		"a match of the time":    {args: Args{Filter: "16:05:01"}, log: numbered("n %d", 1001), want: "n 1001"},
		"a match in a long line": {args: Args{Filter: "needle", Lines: 1}, log: strings.Repeat("a", 900) + "needle" + strings.Repeat("b", 900),
			want: strings.Repeat("a", 50) + "…[834 bytes]…" + strings.Repeat("a", 16) + "needle" + strings.Repeat("b", 78) + "…[772 bytes]…" + strings.Repeat("b", 50)},
		"context":  {args: Args{Filter: "n (3|4|9)$", Context: 1}, log: numbered("n %d", 12), want: "n 2\nn 3\nn 4\nn 5\n--\nn 8\nn 9\nn 10"},
		"the head": {args: Args{Head: true, Lines: 2}, log: numbered("n %d", 9), want: "(Not shown: 7 later entries. Raise lines, or set since or until.)\nn 1\nn 2"},
		"raw lines": {args: Args{Raw: true, Lines: 2}, log: numbered(`{"msg":"%d"}`, 3),
			want: "(Not shown: 1 earlier entry. Raise lines, or set since or until.)\n" + `{"msg":"2"}` + "\n" + `{"msg":"3"}`},
		"a time range":            {args: Args{Since: "2026-01-31T16:05:00.001Z", Until: "2026-01-31T16:05:00.002Z"}, log: "a\nb\nc\nd\n", want: "b\nc"},
		"a key, line by line":     {args: Args{Filter: "^[^-]"}, log: "-----BEGIN " + "PRIVATE KEY-----\nMIIB\nAQ==\n-----END\n", want: "[masked]\n[masked]"},
		"a filter sees no secret": {args: Args{Filter: "ghp_a"}, log: "ghp_" + strings.Repeat("a", 36), want: "(No line matches the filter.)"},
		"a line of megabytes":     {args: Args{Filter: "end"}, log: strings.Repeat("x", 3*maxLine) + "\nend", want: "(Only the first MiB was read of 1 line.)\nend"},
	} {
		if got := shown(t, test.args, test.log); got != test.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, test.want)
		}
	}
}

func TestALineWithTheRightTimeGetsNoOther(t *testing.T) {
	d := digest(t, Args{}, "2026-01-31 16:05:00,123 up\nready\n")
	if got := strings.Join(d.Lines(start), "|"); got != "2026-01-31 16:05:00,123 up|16:05:00 ready" {
		t.Error(got)
	}
	if got := d.Extent(start.AddDate(0, 0, 1)); got != "2 lines, Jan 31 16:05:00 UTC" {
		t.Error(got)
	}
}

func TestSeveralPods(t *testing.T) {
	if got := shown(t, Args{}, "a\n", "a\n", "b\n"); got != "In pod-0:\na\nIn pod-1: the same lines.\nIn pod-2:\nb" {
		t.Error(got)
	}
	busy := strings.Repeat("ok\n", 40)
	if got := shown(t, Args{}, busy, "ERROR disk\n"+busy); got != "ERROR disk [only in pod-1]\nok [x80]" {
		t.Error(got)
	}
}

func TestAShortLogLeavesItsRoomToALongOne(t *testing.T) {
	long, short := digest(t, Args{}, numbered("n %d", 45)), digest(t, Args{}, "ready\n")
	Share(50, []*Digest{long, short})
	if len(long.Lines(start)) != 45 {
		t.Error(long.Lines(start))
	}
}

func TestLevels(t *testing.T) {
	for want, lines := range map[level][]string{
		routine: {"GET /api/errors 200", "done with 0 errors", "failed=0 error=null", "timeout=30s", "error_rate 0.1", "INFO up", "no errors found", "errors: 0", "more info at x"},
		suspect: {"INFO retry failed", "I0131 16:05:00.1 1 a.go:1] cannot sync"},
		warning: {"2026-01-31T16:05:00Z WARN slow", "[warn] failed once", "W0131 16:05:00.1 1 a.go:1] old", "Warning: old flag"},
		failure: {"ERROR x", "E0131 16:05:00.1 1 a.go:1] x", "dial tcp: i/o timeout", "write: no space left on device", "连接失败", "java.io.IOException: x",
			"could not connect", "FATAL: x", "errors=3", "request timed out"},
	} {
		for _, line := range lines {
			if got := levelOf(line); got != want {
				t.Errorf("%q: got level %d, want %d", line, got, want)
			}
		}
	}
}

func TestShape(t *testing.T) {
	for line, want := range map[string]string{
		"2026-01-31T16:05:00.1Z  10.0.0.1:80 took 1.5µs":                    "# # took #",
		"id 3f2b8a9e-abcd-4e5f-8a7b-9c0d1e2f3a4b pod web-7d9f8b6c5d-xkxqq.": "id # pod web-#.",
		"shard12 db-1 exit code 137 delta=-4":                               "shard# db-# exit code 137 delta=#",
		`"GET /a/500 HTTP/1.1" 502 500`:                                     `"GET /a/# HTTP/#" 502 #`,
	} {
		if got := Shape(line); got != want {
			t.Errorf("%q: got %q", line, got)
		}
	}
}

func TestARuntimesErrorIsNoLine(t *testing.T) {
	d := NewDigest(Query{Lines: 5})
	err := d.Source("a").Read(strings.NewReader("unable to retrieve container logs for containerd://1"))
	if _, ok := errors.AsType[UnreadableError](err); !ok || !d.Empty() {
		t.Errorf("got %v and %q", err, d.Lines(start))
	}
}

func TestAStreamThatBrokeOffIsContinued(t *testing.T) {
	d := NewDigest(Query{Lines: 5, Raw: true})
	source, fault := d.Source("a"), errors.New("reset")
	if err := source.Read(io.MultiReader(stamped("a\nb\nhalf of c"), iotest.ErrReader(fault))); !errors.Is(err, fault) {
		t.Errorf("got %v", err)
	}
	if err := source.Read(stamped("a\nb\nc\n")); err != nil || strings.Join(d.Lines(start), "") != "abc" {
		t.Errorf("got %q and %v", d.Lines(start), err)
	}
}

func TestBadArguments(t *testing.T) {
	for want, args := range map[string]Args{"filter: ": {Filter: "("}, "since: ": {Since: "x"}, "until: ": {Until: "x"}, "until is before": {Since: "1h", Until: "2h"}} {
		if _, err := args.Query(start); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%+v: got %v", args, err)
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	d := NewDigest(Query{Lines: 20})
	source := d.Source("a")
	source.Add(start, "ERROR the first")
	for i := range 30000 {
		source.Add(start, word(i)+strings.Repeat("x", 2000))
	}
	source.Close()
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	got := strings.Join(d.Lines(start), "\n")
	if stats.HeapAlloc > 4*maxPatternBytes || !strings.Contains(got, "ERROR the first") || !strings.Contains(got, "Not shown: 29981 other entries") {
		t.Errorf("%d bytes are in use for\n%s", stats.HeapAlloc, got)
	}
}

func BenchmarkRead(b *testing.B) {
	for name, line := range map[string]func(int) string{
		"text": func(i int) string {
			return fmt.Sprintf("2026-01-31 16:05:00,123 INFO [http-%d] GET /api/items/%d 200 took %dms from 10.0.3.%d", i%8, i, i%900, i%250)
		},
		"names": func(i int) string { return "INFO the session of user " + word(i) + " was renewed by the gateway" },
		"JSON": func(i int) string {
			return fmt.Sprintf(`{"time":"2026-01-31T16:05:00Z","level":"info","msg":"served","path":"/api/items/%d","status":200,"ms":%d}`, i, i%900)
		},
	} {
		log, _ := io.ReadAll(stamped(repeat(50000, line)))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				_ = NewDigest(Query{Lines: 50}).Source("a").Read(strings.NewReader(string(log)))
			}
		})
	}
}
