package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

// ListArgs are the arguments of List.
type ListArgs struct {
	Path string `json:"path"`
}

// List prints the files under a path with their sizes, the shallowest first.
func List(_ context.Context, env tool.Env, args ListArgs) error {
	const most = 200
	return within(env.Root, args.Path, func(f folder, path string) error {
		count := 0
		unread, err := f.walk(path, func(name string, info fs.FileInfo) {
			count++
			if count <= most {
				fmt.Fprintf(env.Out, "%s (%d bytes)\n", name, info.Size())
			}
		})
		if count > most {
			fmt.Fprintf(env.Out, "(%d more; give the path of a folder)\n", count-most)
		} else if count == 0 && len(unread) == 0 && err == nil {
			fmt.Fprintln(env.Out, "No files.")
		}
		if len(unread) > 0 {
			fmt.Fprintf(env.Notes, "These cannot be read, or are links that lead out: %s\n", text.Clip(strings.Join(unread, ", "), 300))
		}
		return err
	})
}

// ReadArgs are the arguments of Read.
type ReadArgs struct {
	Path     string `json:"path"`
	From     int    `json:"from"`
	Lines    int    `json:"lines"`
	Encoding string `json:"encoding"`
}

// Read prints a text file, or a range of its lines.
func Read(_ context.Context, env tool.Env, args ReadArgs) error {
	content, err := ReadText(env.Root, args.Path, args.Encoding)
	if err != nil {
		return err
	}
	from, count := max(args.From, 1), 0
	var page strings.Builder
	for line := range strings.Lines(content) {
		count++
		if count >= from && (args.Lines == 0 || count-from < args.Lines) {
			page.WriteString(line)
		}
	}
	if from > max(count, 1) {
		return fmt.Errorf("%s has only %d lines", args.Path, count)
	}
	if content == "" {
		fmt.Fprintln(env.Notes, "The file is empty.")
	} else if page.Len() < len(content) {
		fmt.Fprintf(env.Notes, "These are lines %d to %d of %d.\n", from, from-1+min(cmp.Or(args.Lines, count), count-from+1), count)
	}
	_, err = fmt.Fprint(env.Out, page.String())
	return err
}

// WriteArgs are the arguments of Write.
type WriteArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	Append  bool   `json:"append"`
}

// Write makes, replaces or extends a file.
func Write(_ context.Context, env tool.Env, args WriteArgs) error {
	had, err := write(env.Root, args)
	switch {
	case err != nil:
		return err
	case had > 0 && args.Append:
		fmt.Fprintf(env.Out, "Wrote %d bytes to %s, after the %d that it had.\n", len(args.Content), args.Path, had)
	case had > 0:
		fmt.Fprintf(env.Out, "Wrote %d bytes to %s, in place of the %d that it had.\n", len(args.Content), args.Path, had)
	default:
		fmt.Fprintf(env.Out, "Wrote %d bytes to %s.\n", len(args.Content), args.Path)
	}
	return nil
}

// write returns the size that the file had before.
func write(root string, args WriteArgs) (had int64, err error) {
	err = within(root, args.Path, func(f folder, path string) error {
		if info, err := f.Stat(path); err == nil {
			had = info.Size()
		}
		if err := f.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		mode := os.O_TRUNC
		if args.Append {
			mode = os.O_APPEND
		}
		file, err := f.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
		if err != nil {
			return err
		}
		_, err = file.WriteString(args.Content)
		return errors.Join(err, file.Close())
	})
	return had, err
}

// ReportArgs are the arguments of Report.
type ReportArgs struct {
	Title    string `json:"title"`
	Content  string `json:"content"`
	Evidence string `json:"evidence"`
	Path     string `json:"path"`
}

// Report writes a Markdown report, and prints it so that it can be the task's answer.
func Report(_ context.Context, env tool.Env, args ReportArgs) error {
	report := fmt.Sprintf("# %s\n\n%s\n", text.Line(args.Title, 200), strings.TrimSpace(args.Content))
	if evidence := strings.Trim(lineEnds.Replace(args.Evidence), "\n"); evidence != "" {
		// An indented block has no fence that a line of a log could close.
		report += "\n## Evidence\n\n    " + strings.Join(slices.Collect(strings.Lines(evidence)), "    ") + "\n"
	}
	if _, err := write(env.Root, WriteArgs{Path: args.Path, Content: report}); err != nil {
		return err
	}
	_, err := fmt.Fprint(env.Out, report)
	return err
}
