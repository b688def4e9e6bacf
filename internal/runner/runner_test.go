//go:build linux

package runner

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"reins.dev/reins/internal/runner/frame"
)

const (
	podUID = "pod-1"
	key    = "the key"
	secret = "correct horse"
)

// TestMain lets the test program stand in for the runner, and for a command that makes sockets.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "as-runner":
		idle, _ := time.ParseDuration(os.Getenv("IDLE"))
		dir := os.Getenv("POD")
		r := Runner{PodUID: podUID, Workspace: dir + "/workspace", StateDir: dir + "/state", TokenFile: dir + "/token", IdleTimeout: idle}
		if err := r.Run(os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	case "make-sockets":
		for _, family := range []int{unix.AF_UNIX, unix.AF_INET} {
			_, err := unix.Socket(family, unix.SOCK_STREAM, 0)
			fmt.Println(err)
		}
	default:
		os.Exit(m.Run())
	}
}

// pod is a runner in a PID namespace of its own, with no capabilities.
type pod struct {
	*testing.T
	dir   string
	cmd   *exec.Cmd
	stdin io.WriteCloser
	log   *frame.Scanner
}

func newPod(t *testing.T, env ...string) *pod {
	t.Parallel()
	p := &pod{T: t, dir: t.TempDir()}
	p.must(errors.Join(os.Mkdir(p.dir+"/workspace", 0o755), os.Mkdir(p.dir+"/state", 0o755), os.Mkdir(p.dir+"/secret", 0o755),
		os.WriteFile(p.dir+"/token", []byte("the-token\n"), 0o644), os.WriteFile(p.dir+"/secret/key", []byte("mounted-value"), 0o644)))
	p.start(env...)
	return p
}

func (p *pod) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *pod) start(env ...string) {
	cmd := exec.Command(os.Args[0], "as-runner")
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "POD=" + p.dir, "IDLE=1m", "PASSWORD=" + secret}, env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: 65532, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: 65532, HostID: os.Getgid(), Size: 1}},
	}
	stdin, err := cmd.StdinPipe()
	p.must(err)
	stdout, err := cmd.StdoutPipe()
	p.must(err)
	p.must(cmd.Start())
	p.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	p.cmd, p.stdin, p.log = cmd, stdin, frame.NewScanner(stdout)
	p.log.Key = key
}

func sh(script string) []string { return []string{"sh", "-c", script} }

func invocation(script string) frame.Invocation {
	return frame.Invocation{
		Attempt: frame.Attempt{TaskUID: "task", Step: "a", Number: 1}, PodUID: podUID, Key: key, Expires: time.Now().Add(time.Minute),
		Command: sh(script), Timeout: 20 * time.Second, Args: "{}", SecretEnv: []string{"PASSWORD"}, CarryFiles: true,
	}
}

func (p *pod) send(in frame.Invocation) {
	_, err := p.stdin.Write(frame.Encode(in))
	p.must(err)
}

func (p *pod) expect(event frame.Event) frame.Report {
	p.Helper()
	var report frame.Report
	p.must(p.log.Next(&report))
	if report.Event == frame.Large {
		p.must(p.log.Next(&report))
	}
	if report.Event != event {
		p.Fatalf("got %s, want %s", report.Event, event)
	}
	return report
}

func (p *pod) expectEnd() {
	p.Helper()
	var report frame.Report
	if err := p.log.Next(&report); !errors.Is(err, io.EOF) {
		p.Fatalf("got %+v and %v, want the end of the log", report, err)
	}
}

func (p *pod) run(in frame.Invocation) *frame.Result {
	p.Helper()
	p.send(in)
	p.expect(frame.Started)
	report := p.expect(frame.Finished)
	equal(p.T, report.Attempt, in.Attempt)
	p.expectEnd()
	return report.Result
}

func (p *pod) awaitFile(name string) {
	for range 2000 {
		if _, err := os.Stat(filepath.Join(p.dir, name)); err == nil {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
	p.Fatalf("%s never appeared", name)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCommands(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		change func(*frame.Invocation)
		want   frame.Output
	}{
		"streams stay apart":     {script: "echo out; echo err >&2; exit 3", want: frame.Output{ExitCode: 3, Stdout: "out\n", Stderr: "err\n"}},
		"a signal":               {script: "kill -TERM $$", want: frame.Output{ExitCode: 143}},
		"stdin is empty":         {script: "cat"},
		"invalid text":           {script: `printf 'a\377b'`, want: frame.Output{Stdout: "a\uFFFDb"}},
		"leftovers are killed":   {script: "setsid sleep 999 & echo done", want: frame.Output{Stdout: "done\n"}},
		"signals from a command": {script: "for s in TERM INT HUP QUIT ABRT SEGV USR1 STOP KILL; do kill -$s 1; done; sleep 0.2; echo alive", want: frame.Output{Stdout: "alive\n"}},
		// /proc is the host's here, so the runner is found as the shell's parent.
		"the log is out of reach": {
			script: `read -r _ _ _ runner _ </proc/self/stat; test -d /proc/$runner && { echo x >/proc/$runner/fd/1; } 2>/dev/null || echo refused`,
			want:   frame.Output{Stdout: "refused\n"},
		},
		"timeout": {
			script: "trap '' TERM; echo begun; setsid sleep 999 & sleep 999",
			change: func(in *frame.Invocation) { in.Timeout = time.Second },
			want:   frame.Output{ExitCode: 137, Stdout: "begun\n", TimedOut: true},
		},
		"arguments": {
			script: `wc -c <"$REINS_ARGS"; echo "$ARG_A" $HOME`,
			change: func(in *frame.Invocation) { in.Args, in.Env = strings.Repeat("1", 140000), []string{"ARG_A=$(x) y"} },
			want:   frame.Output{Stdout: "140000\n$(x) y /tmp\n"},
		},
		"secrets": {
			script: `printf correct; sleep 0.05; echo ' horse'; printf %s "$PASSWORD" | base64; cat $POD/token $POD/secret/key >&2`,
			want:   frame.Output{Stdout: "[masked]\n[masked]\n", Stderr: "[masked]\n[masked]"},
		},
		"no network": {
			change: func(in *frame.Invocation) { in.Command = []string{os.Args[0], "make-sockets"} },
			want:   frame.Output{Stdout: "<nil>\noperation not permitted\n"},
		},
		"open network": {
			change: func(in *frame.Invocation) { in.Command, in.Network = []string{os.Args[0], "make-sockets"}, true },
			want:   frame.Output{Stdout: "<nil>\n<nil>\n"},
		},
		"no such program": {
			change: func(in *frame.Invocation) { in.Command = []string{"absent"} },
			want:   frame.Output{ExitCode: 127, StartError: `exec: "absent": executable file not found in $PATH`},
		},
		"secrets that cannot be masked": {
			script: "echo ran",
			change: func(in *frame.Invocation) { in.SecretDirs = []string{"/absent"} },
			want:   frame.Output{ExitCode: 127, StartError: "reading secrets to mask them: lstat /absent/: no such file or directory"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, in := newPod(t), invocation(test.script)
			in.SecretDirs = []string{p.dir + "/secret"}
			if test.change != nil {
				test.change(&in)
			}
			got := *p.run(in).Command
			got.DurationMs = 0
			equal(t, got, test.want)
		})
	}
}

func TestSecretsAtTheCut(t *testing.T) {
	out := newPod(t).run(invocation(`echo first; yes "$PASSWORD" | head -n 300000; echo last`)).Command
	if !out.Truncated || len(out.Stdout) > frame.MaxStdout+64 || !strings.HasPrefix(out.Stdout, "first\n") ||
		!strings.HasSuffix(out.Stdout, "last\n") || !strings.Contains(out.Stdout, " bytes cut ...]") {
		t.Errorf("not cut in the middle: %d bytes", len(out.Stdout))
	}
	if strings.ContainsAny(out.Stdout, "oh") {
		t.Error("a piece of the secret is left")
	}
}

func TestASecretThatIsRotatedMeanwhileIsMasked(t *testing.T) {
	p := newPod(t)
	// The first value is gone again before any output is passed on.
	in := invocation(`for value in short-lived final-value; do echo $value >../secret/key; cat ../secret/key; cat ../secret/key >>copy; sleep 1; done
		echo last-moment >../token; cat ../token >&2`)
	in.SecretDirs = []string{p.dir + "/secret"}
	result := p.run(in)
	equal(t, result.Command.Stdout+result.Command.Stderr+string(result.Files[0].Data), strings.Repeat("[masked]\n", 5))
}

func TestCapture(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := rapid.StringOf(rapid.RuneFrom([]rune("a\né世😀"))).Draw(t, "text")
		c := newCapture(2 * rapid.IntRange(4, 20).Draw(t, "half"))
		for rest := whole; rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "chunk")
			_, _ = c.Write([]byte(rest[:n]))
			rest = rest[n:]
		}
		got := c.String()
		head, rest, cut := strings.Cut(got, "\n[... ")
		count, tail, _ := strings.Cut(rest, " bytes cut ...]\n")
		switch {
		case cut != (len(whole) > c.limit), !cut && got != whole, strings.ContainsRune(got, utf8.RuneError),
			!strings.HasPrefix(whole, head), !strings.HasSuffix(whole, tail),
			cut && count != fmt.Sprint(len(whole)-len(head)-len(tail)):
			t.Fatalf("got %q", got)
		}
	})
}

func TestOnlyTheFirstIntactInvocationRuns(t *testing.T) {
	p := newPod(t)
	other := invocation("echo other pod")
	other.PodUID = "pod-2"
	p.send(other)
	torn := frame.Encode(invocation("echo torn"))
	_, err := p.stdin.Write(torn[:len(torn)-9])
	p.must(err)
	p.send(invocation("until [ -e ../go ]; do sleep 0.01; done; echo first"))
	p.expect(frame.Started)
	// More than a pipe holds, so this returns only if the runner keeps reading.
	p.send(invocation("echo second #" + strings.Repeat("x", 200_000)))
	p.must(os.WriteFile(p.dir+"/go", nil, 0o644))
	equal(t, p.expect(frame.Finished).Result.Command.Stdout, "first\n")
	p.expectEnd()

	p.start()
	_, _ = p.stdin.Write(frame.Encode(invocation("echo after a restart")))
	p.expectEnd()
}

func TestExpiry(t *testing.T) {
	for name, test := range map[string]struct {
		idle string
		act  func(*pod)
	}{
		"idle":         {"1ms", func(*pod) {}},
		"withdrawn":    {"1m", func(p *pod) { p.send(frame.Invocation{PodUID: podUID, Command: sh("true")}) }},
		"stdin closed": {"1m", func(p *pod) { p.must(p.stdin.Close()) }},
		"terminated":   {"1m", func(p *pod) { p.awaitFile("state/claimed"); p.must(p.cmd.Process.Signal(syscall.SIGTERM)) }},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t, "IDLE="+test.idle)
			test.act(p)
			p.expect(frame.Expired)
			p.expectEnd()
		})
	}
}

func TestTerminationReportsNoResult(t *testing.T) {
	p := newPod(t)
	p.send(invocation("trap 'exit 0' TERM; touch running; sleep 999"))
	p.expect(frame.Started)
	p.awaitFile("workspace/running")
	p.must(p.cmd.Process.Signal(syscall.SIGTERM))
	p.expectEnd()
	_ = p.cmd.Wait()
	equal(t, p.cmd.ProcessState.ExitCode(), 143)
}

func TestPreviewAndVerify(t *testing.T) {
	const digestOfA = "sha256:ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"
	for name, test := range map[string]struct {
		preview, digest, command string
		ran, verified            bool
	}{
		"unchanged":      {"printf a", digestOfA, "true", true, true},
		"changed":        {"printf b", digestOfA, "true", false, false},
		"never approved": {"printf a", "", "true", false, false},
		"preview fails":  {"printf a; false", digestOfA, "true", false, false},
		"command fails":  {"printf a", digestOfA, "exit 1", true, false},
		"success code":   {"printf a", digestOfA, "exit 4", true, true},
	} {
		t.Run(name, func(t *testing.T) {
			in := invocation(test.command)
			in.Preview, in.PreviewDigest, in.Verify, in.SuccessCodes = sh(test.preview), test.digest, sh("true"), []int32{4}
			result := newPod(t).run(in)
			equal(t, []bool{result.Command != nil, result.Verify != nil}, []bool{test.ran, test.verified})
		})
	}
}

func TestWorkspace(t *testing.T) {
	old := []byte("old")
	for name, test := range map[string]struct {
		script, extra, fault string
		want                 []frame.File
	}{
		"untouched":      {script: "cat d/a; touch b; mkfifo pipe; mkdir empty"},
		"failed command": {script: "echo x >c; false"},
		"changes": {script: `rm d/a; chmod +x b; printf "$PASSWORD" >报告`, want: []frame.File{
			{Path: "b", Data: old, Executable: true}, {Path: "d/a", Deleted: true}, {Path: "报告", Data: []byte("[masked]")},
		}},
		"links inside":     {script: `ln -s "$PWD/b" c; ln -s d e`, want: []frame.File{{Path: "c", Data: old}, {Path: "e/a", Data: old}}},
		"link outside":     {script: "ln -s ../token c", fault: "the link c leads out of the workspace"},
		"link to nothing":  {script: "ln -s absent c", fault: "the link c leads nowhere"},
		"link in a circle": {script: "ln -s . loop", fault: "longer than 255 bytes"},
		"secret as a name": {script: `touch "$PASSWORD"`, fault: "the name of [masked] holds a secret"},
		"too large":        {script: "truncate -s 1G big", fault: "big (1073741824 bytes) takes the workspace past 4 MiB"},
		"too many":         {script: "seq 1001 | xargs touch", fault: "more than 1000 files"},
		"path outside":     {extra: "../escaped", fault: `unpacking "../escaped"`},
	} {
		t.Run(name, func(t *testing.T) {
			in := invocation(test.script)
			in.Files = []frame.File{{Path: "b", Data: old}, {Path: "d/a", Data: old}}
			if test.extra != "" {
				in.Files = append(in.Files, frame.File{Path: test.extra})
			}
			result := newPod(t).run(in)
			equal(t, result.Files, test.want)
			equal(t, result.Command == nil, test.extra != "")
			if !strings.Contains(result.WorkspaceError, test.fault) || test.fault == "" && result.WorkspaceError != "" {
				t.Errorf("got the error %q, want %q", result.WorkspaceError, test.fault)
			}
		})
	}
}

func TestInstallTwice(t *testing.T) {
	from, to := filepath.Join(t.TempDir(), "program"), t.TempDir()
	if err := errors.Join(os.WriteFile(from, []byte("#!/bin/sh\necho hi"), 0o600), Install(to, from), Install(to, from)); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(to + "/program").Output()
	equal(t, fmt.Sprint(string(out), err), "hi\n<nil>")
}
