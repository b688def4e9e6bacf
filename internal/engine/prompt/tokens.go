package prompt

import (
	"sort"
	"unicode/utf8"

	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

// Costs are in twentieths of a token. Digits and punctuation make far shorter tokens than words do.
const (
	perToken          = 20
	mostBytesPerToken = 4
)

var byteCost = func() (costs [256]uint8) {
	for b := range costs {
		switch {
		case b >= utf8.RuneSelf:
			costs[b] = 7 // A Chinese character has three bytes, and is about one token.
		case b == ' ' || isLetter(byte(b)):
			costs[b] = 5
		case b == '\n':
			costs[b] = 15
		default:
			costs[b] = 11
		}
	}
	return costs
}()

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }

// Estimate returns about how many tokens a text has, erring high.
func Estimate(s string) int {
	cost := 0
	for i := range len(s) {
		cost += int(byteCost[s[i]])
	}
	return (cost + perToken - 1) / perToken
}

// Size estimates the tokens in a request's prompt.
func Size(request model.Request) int {
	const framing = 16
	size := framing + Estimate(request.System) + total(request.User)
	if request.Functions != nil {
		size += Estimate(text.JSON(request.Functions))
	}
	return size
}

func total(blocks []string) int {
	size := 0
	for _, block := range blocks {
		size += Estimate(block) + 2
	}
	return size
}

// WasTruncated reports whether a server counted fewer tokens than any tokenizer could make of the
// prompt, which means that it dropped part of it.
func WasTruncated(request model.Request, counted int64) bool {
	// No server's window is so small, so such a count says nothing.
	const smallestWindow, longestToken = 512, 10
	fewest := 0
	for _, s := range append([]string{request.System}, request.User...) {
		run := 0
		for i := range len(s) {
			if b := s[i]; !isLetter(b) && b < utf8.RuneSelf && (b < '0' || b > '9') {
				run = 0
			} else if run++; run%longestToken == 1 {
				fewest++
			}
		}
	}
	return counted >= smallestWindow && counted < int64(fewest)*3/4
}

// Head returns the longest start of s that has at most the given tokens.
func Head(s string, tokens int) string {
	return text.Head(s, fitting(s, tokens, text.Head))
}

func tail(s string, tokens int) string {
	return text.Tail(s, fitting(s, tokens, text.Tail))
}

func fitting(s string, tokens int, take func(string, int) string) int {
	most := min(len(s), max(tokens, 0)*mostBytesPerToken)
	return sort.Search(most, func(n int) bool { return Estimate(take(s, n+1)) > tokens })
}

// cut keeps the two ends of s within the given tokens, and puts the marker for the rest between them.
func cut(s string, tokens int, marker func(from, to int) string) string {
	if len(Head(s, tokens)) == len(s) {
		return s
	}
	tokens -= Estimate(marker(len(s), len(s)))
	start, end := Head(s, tokens/2), tail(s, tokens/2)
	return start + marker(len(start), len(s)-len(end)) + end
}
