// Package data holds the tool that queries CSV, JSON and YAML.
package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/files"
	"reins.dev/reins/internal/toolbox/tool"
)

// Args are the arguments of Query.
type Args struct {
	Path     string `json:"path"`
	Query    string `json:"query"`
	Encoding string `json:"encoding"`
	Decimal  string `json:"decimal"`
	Header   *int   `json:"header"`
}

// Query runs a jq program over a file, and prints each result as a line of JSON.
func Query(ctx context.Context, env tool.Env, args Args) error {
	content, err := files.ReadText(env.Root, args.Path, args.Encoding)
	if err != nil {
		return err
	}
	value, err := parse(content, args, env.Notes)
	if err != nil {
		return fmt.Errorf("%s: %w", args.Path, err)
	}
	if strings.TrimSpace(args.Query) == "" {
		fmt.Fprintf(env.Out, "The input is %s\n", outline(value, 3))
		if rows, ok := value.([]any); ok {
			value = rows[:min(len(rows), 3)]
		}
		fmt.Fprintf(env.Out, "It begins %s\n", text.Clip(encode(value), 1000))
		return nil
	}
	query, err := gojq.Parse(args.Query)
	if err != nil {
		return fmt.Errorf(`the query is not valid jq: %w; write a name with spaces or accents as .["unit price"]`, err)
	}
	if absent := absentFields(query, value); len(absent) > 0 {
		fmt.Fprintf(env.Notes, "The input has no field %s, so the result may be wrong. The input is %s\n", strings.Join(absent, " or "), outline(value, 3))
		env.Notes = io.Discard
	}
	results, count := query.RunWithContext(ctx, value), 0
	for result, ok := results.Next(); ok; result, ok = results.Next() {
		if err, failed := result.(error); failed {
			return fmt.Errorf("%w; the input is %s", err, outline(value, 3))
		}
		count++
		if result == nil {
			fmt.Fprintf(env.Notes, "A name that does not exist gives null. The input is %s\n", outline(value, 3))
			env.Notes = io.Discard
		}
		fmt.Fprintln(env.Out, encode(result))
	}
	if count == 0 {
		fmt.Fprintln(env.Notes, "The query gave no result.")
	}
	return nil
}

func encode(value any) string {
	out, _ := gojq.Marshal(value) // It takes every value that a query can make.
	return string(out)
}

func parse(content string, args Args, notes io.Writer) (any, error) {
	// Old Windows programs end a file with Ctrl-Z.
	content = strings.TrimSuffix(content, "\x1a")
	start := strings.TrimSpace(content)
	switch extension := strings.ToLower(filepath.Ext(args.Path)); {
	case start == "":
		return nil, errors.New("the file is empty")
	case extension == ".jsonl" || extension == ".ndjson":
		return parseJSON(content)
	case extension == ".yaml" || extension == ".yml":
		return single(parseYAML(content))
	case extension == ".json" || extension != ".csv" && extension != ".tsv" && (start[0] == '{' || start[0] == '['):
		return single(parseJSON(content))
	}
	return parseTable(content, args, notes)
}

// single unwraps the only document of a file. Several documents stay an array.
func single(documents []any, err error) (any, error) {
	if len(documents) == 1 {
		return documents[0], err
	}
	return documents, err
}

// outline describes the shape of a value, going by the first item of each array.
func outline(value any, depth int) string {
	switch value := value.(type) {
	case []any:
		if len(value) == 0 || depth == 0 {
			return fmt.Sprintf("array of %d", len(value))
		}
		return fmt.Sprintf("array of %d %s", len(value), outline(value[0], depth-1))
	case map[string]any:
		if depth > 0 {
			var fields []string
			for _, key := range slices.Sorted(maps.Keys(value)) {
				fields = append(fields, text.JSON(key)+": "+outline(value[key], depth-1))
			}
			return "{" + text.Clip(strings.Join(fields, ", "), 1500) + "}"
		}
	}
	return gojq.TypeOf(value)
}
