package provider

import (
	"strings"

	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

// OpenAI writes a request's last four breakpoints to its cache, and the system text has one of them.
const userBreakpoints = 3

// A part is one block of a user message. If endsPrefix is set, later requests are likely to begin with all up to its end.
type part struct {
	text       string
	endsPrefix bool
}

// userParts marks the last few blocks that the next request repeats. OpenAI looks for a cached prefix only at the
// breakpoints of the request at hand, so these include the place where the request before this one had its last.
func userParts(request model.Request) []part {
	parts := make([]part, len(request.User))
	for i, block := range request.User {
		following := len(request.User) - 1 - i
		if parts[i] = (part{text: block}); following > 0 {
			parts[i] = part{block + "\n\n", following <= userBreakpoints}
		}
	}
	return parts
}

func userText(request model.Request) string { return strings.Join(request.User, "\n\n") }

// cacheKey sends the requests that share a system text to the same cache.
func cacheKey(request model.Request) string { return text.Hash(request.System)[:32] }
