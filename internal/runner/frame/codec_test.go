package frame

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func scanAll(t *testing.T, stream ...[]byte) []string {
	var values []string
	for scanner := NewScanner(bytes.NewReader(slices.Concat(stream...))); ; {
		var value string
		switch err := scanner.Next(&value); {
		case errors.Is(err, io.EOF):
			return values
		case errors.Is(err, ErrPayload):
			value = "unreadable"
		case err != nil:
			t.Fatal(err)
		}
		values = append(values, value)
	}
}

func TestScanner(t *testing.T) {
	a, b := Encode(strings.Repeat("a", 20)), Encode(strings.Repeat("b", 20))
	long, ok := strings.Repeat("世", compressAbove), Encode("ok")
	bomb := encode(make([]byte, maxPayload+1), "")
	for name, test := range map[string]struct {
		before []byte
		want   []string
	}{
		"torn":            {a[:len(a)-5], nil},
		"interleaved":     {slices.Concat(a[:len(a)-5], b[len(b)-5:]), nil},
		"foreign":         {[]byte("panic: x\n{}\nreins1 \n"), nil},
		"endless line":    {append([]byte(magic), make([]byte, maxLine)...), nil},
		"carriage return": {bytes.ReplaceAll(ok, []byte("\n"), []byte("\r\n")), []string{"ok"}},
		"compressed":      {Encode(long), []string{long}},
		"another type":    {Encode(1), []string{"unreadable"}},
		"too large":       {bomb, []string{"unreadable"}},
	} {
		if got := scanAll(t, test.before, ok); !slices.Equal(got, append(test.want, "ok")) {
			t.Errorf("%s: got %.40q", name, got)
		}
	}
}

func TestTheLargestResultIsNotRotatedAway(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	noise := func(size int, mask byte) []byte {
		data := make([]byte, size)
		_, _ = random.Read(data)
		for i := range data {
			data[i] &= mask
		}
		return data
	}
	output := func(size int) *Output {
		return &Output{Stdout: string(noise(size, 0x7f)), Stderr: string(noise(MaxStderr, 0x7f))}
	}
	sent := Result{Preview: output(MaxCheckStdout), Command: output(MaxStdout), Verify: output(MaxCheckStdout)}
	for range MaxWorkspaceFiles {
		sent.Files = append(sent.Files,
			File{Path: string(noise(MaxPathLength, 0x7f)), Data: noise(MaxWorkspaceBytes/MaxWorkspaceFiles, 0xff)},
			File{Path: string(noise(MaxPathLength, 0x7f)), Deleted: true})
	}
	encoded := EncodeFinished(Report{Result: &sent}, "key")
	if len(encoded) > 9<<20 {
		t.Errorf("%d bytes is too near the 10 MiB at which a log is rotated", len(encoded))
	}
	scanner := NewScanner(bytes.NewReader(encoded))
	scanner.Key = "key"
	var announced, received Report
	if err := errors.Join(scanner.Next(&announced), scanner.Next(&received)); err != nil || !reflect.DeepEqual(received.Result, &sent) {
		t.Errorf("it does not come back as it was: %v", err)
	}
	if announced.Event != Large || announced.Size != len(marshal(received)) {
		t.Errorf("it is announced as %+v", announced)
	}
}

func TestAResultOpensOnlyWithItsKey(t *testing.T) {
	encoded := EncodeFinished(Report{Event: Finished, Result: &Result{Command: &Output{Stdout: "private"}}}, "right")
	for key, opens := range map[string]bool{"right": true, "wrong": false, "": false} {
		scanner := NewScanner(bytes.NewReader(encoded))
		scanner.Key = key
		var report Report
		if err := scanner.Next(&report); opens != (err == nil && report.Result.Command.Stdout == "private") {
			t.Errorf("with the key %q: %+v, %v", key, report, err)
		}
	}
}

func FuzzScanner(f *testing.F) {
	f.Add(Encode("a")[:20], []byte(`"b"`))
	f.Add([]byte(magic), bytes.TrimSpace(encode([]byte(`"b"`), "key"))[headerLength:])
	f.Fuzz(func(t *testing.T, junk, payload []byte) {
		got := scanAll(t, junk, fmt.Appendf(nil, "\n%s%s", header(payload), payload), Encode("last"))
		if len(got) == 0 || got[len(got)-1] != "last" {
			t.Errorf("the frame after the junk is lost: %q", got)
		}
	})
}
