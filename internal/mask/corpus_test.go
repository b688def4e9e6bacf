package mask

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

func corpus(t *testing.T, file string) (samples []string) {
	content, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		if !strings.HasPrefix(line, "# ") {
			samples = append(samples, strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "⏎", "\n"))
		}
	}
	return samples
}

var marked = regexp.MustCompile(`«[^»]*»`)

func TestCorpus(t *testing.T) {
	for _, sample := range append(corpus(t, "secret.txt"), corpus(t, "plain.txt")...) {
		for _, sample := range []string{sample, "\ufeff" + strings.ReplaceAll(sample+"\n", "\n", "\r\n")} {
			want := marked.ReplaceAllString(sample, Marker)
			if got := New().String(strings.NewReplacer("«", "", "»", "").Replace(sample)); got != want {
				t.Errorf("got  %q\nwant %q", got, want)
			}
			if again := New().String(want); again != want {
				t.Errorf("masking %q again gave %q", want, again)
			}
		}
	}
}

func TestSensitive(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"db.password", "x"}: true, {"apiKey", "abcd"}: true, {"START_SECRET", "$(a) b $(c)"}: true, {"--db-pass", "x"}: true,
		{"secretName", "db"}: false, {"API_TOKEN", "$(OTHER)"}: false, {"USE_PASSWORD", "true"}: false, {"PASSWORD", ""}: false,
	} {
		if Sensitive(pair[0], pair[1]) != want {
			t.Errorf("%q: want %t", pair, want)
		}
	}
}

func TestRepeatedNamesTakeLinearTime(t *testing.T) {
	for _, unit := range []string{"pwd=/a/", "token: a ", "key", `password="`, "mysql -", "redis-cli ", "a:b@tcp(", "--token ", "pwd=\\\\"} {
		input, start := strings.Repeat(unit, 1<<20/len(unit)), time.Now()
		New().String(input)
		if took := time.Since(start); took > 10*time.Second {
			t.Errorf("a MiB of %q took %s", unit, took)
		}
	}
}
