package logs

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// randomLog makes entries of many sorts. Each error has a cause of its own, though stack traces share their frames.
func randomLog(random *rand.Rand) (entries [][]string, errors map[string]int) {
	errors = map[string]int{}
	causes, share := 1+random.IntN(20), random.Float64()/2
	for range 1 + random.IntN(300) {
		if random.Float64() > share {
			entries = append(entries, []string{fmt.Sprintf("INFO %s served %d", word(random.IntN(30)), random.IntN(1000))})
			continue
		}
		n := random.IntN(causes)
		cause := "<" + word(n) + ">"
		frames := func(format string) (lines []string) {
			for i := range 1 + n*7%12 {
				lines = append(lines, fmt.Sprintf(format, word(i)))
			}
			return lines
		}
		errors[cause]++
		entries = append(entries, [][]string{
			{fmt.Sprintf("ERROR %s after %dms", cause, random.IntN(1000))},
			slices.Concat([]string{pythonTrace}, frames(`  File "%s.py", line 1`), []string{"KeyError: " + cause}),
			slices.Concat([]string{"java.io.IOException: " + cause}, frames("\tat shop.%s(A.java:1)")),
			slices.Concat([]string{"panic: " + cause, "goroutine 1 [running]:"}, frames("main.%s()")),
			slices.Concat([]string{"TypeError: " + cause}, frames("    at %s (a.js:1:1)")),
		}[n%5], []string{"INFO going on"})
	}
	return entries, errors
}

var (
	annotation = regexp.MustCompile(` \[(first of |last of |x|1 of its )\d.*\]$`)
	leftOut    = regexp.MustCompile(`^  \((\d+) lines? left out\)$`)
	moreErrors = regexp.MustCompile(`(\d+) more ERROR`)
)

// printedEntries splits the output at each time, and puts an empty line in the place of each line that was left out.
func printedEntries(lines []string) (entries [][]string) {
	for _, line := range lines {
		last := len(entries) - 1
		if gap := leftOut.FindStringSubmatch(line); gap != nil {
			count, _ := strconv.Atoi(gap[1])
			entries[last] = append(entries[last], make([]string, count)...)
		} else if prefix.MatchString(line) {
			entries = append(entries, []string{annotation.ReplaceAllString(prefix.ReplaceAllString(line, ""), "")})
		} else if last >= 0 {
			entries[last] = append(entries[last], line)
		}
	}
	return entries
}

func TestASummaryKeepsOrderAndAccountsForEveryError(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		written, errors := randomLog(random)
		lines := digest(t, Args{Lines: 1 + random.IntN(80)}, strings.Join(slices.Concat(written...), "\n")).Lines(start)
		output := strings.Join(lines, "\n")

		for _, printed := range printedEntries(lines) {
			i := slices.IndexFunc(written, func(entry []string) bool {
				return len(printed) == 1 && slices.Contains(entry, printed[0]) || slices.EqualFunc(entry, printed, func(a, b string) bool { return a == b || b == "" })
			})
			if i < 0 {
				t.Fatalf("seed %d: %q was not written so, or not in this order:\n%s", seed, printed, output)
			}
			written = written[i+1:]
		}

		missing, admitted := 0, 0
		for cause, count := range errors {
			if !strings.Contains(output, cause) {
				missing += count
			}
		}
		if note := moreErrors.FindStringSubmatch(output); note != nil {
			admitted, _ = strconv.Atoi(note[1])
		}
		if admitted < missing {
			t.Fatalf("seed %d: %d errors are missing, and the output admits to %d:\n%s", seed, missing, admitted, output)
		}
	}
}
