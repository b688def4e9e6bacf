package data

import (
	"errors"
	"strings"
)

// Parsed, a file takes many times the room of its text. Each of these limits keeps that under the Tool's 1 GiB,
// and is first checked by counting punctuation, before anything is built.
const (
	maxRows, maxCells = 1_000_000, 5_000_000
	// An object takes the room of objectWeight plain values.
	objectWeight = 8
	maxJSONItems = objectWeight*maxRows + maxCells

	maxYAMLBytes, maxYAMLItems = 8 << 20, 500_000
)

var (
	errLargeTable = errors.New("the table has more than a million rows or five million cells; take a part of it with a script")
	errLargeJSON  = errors.New("it has more objects and values than fit in memory; take a part of it with a script")
	errLargeYAML  = errors.New("it has more than 8 MiB or 500,000 lines and items of YAML; take a part of it with a script")
)

func isLargeTable(content string) bool {
	return strings.ContainsFunc(delimiters, func(delimiter rune) bool { return strings.Count(content, string(delimiter)) > maxCells })
}

func isLargeJSON(content string) bool {
	return objectWeight*strings.Count(content, "{")+strings.Count(content, "[")+strings.Count(content, ",")+strings.Count(content, "\n") > maxJSONItems
}

func isLargeYAML(content string) bool {
	return len(content) > maxYAMLBytes || strings.Count(content, "\n")+strings.Count(content, ",") > maxYAMLItems
}
