package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	reins "reins.dev/reins/api/v1alpha1"
)

var (
	bold   = ansi.Style{}.Bold()
	faint  = ansi.Style{}.Faint()
	red    = ansi.Style{}.ForegroundColor(ansi.Red)
	green  = ansi.Style{}.ForegroundColor(ansi.Green)
	yellow = ansi.Style{}.ForegroundColor(ansi.Yellow).Bold()
	cyan   = ansi.Style{}.ForegroundColor(ansi.Cyan)

	phaseStyles = map[reins.Phase]ansi.Style{
		reins.PhaseRunning: cyan, reins.PhaseWaitingHuman: yellow, reins.PhaseSucceeded: green, reins.PhaseFailed: red,
	}
)

// descriptor returns the file descriptor of a stream that is a terminal.
func descriptor(stream any) (fd int, terminal bool) {
	if file, ok := stream.(*os.File); ok {
		fd = int(file.Fd())
		return fd, term.IsTerminal(fd)
	}
	return 0, false
}

// screen is an output stream. It takes only text that the view package has made safe.
type screen struct {
	io.Writer
	fd       int
	terminal bool
	colour   bool
	// drawn is the number of lines on the screen that the next output replaces.
	drawn int
}

func newScreen(w io.Writer) *screen {
	s := &screen{Writer: w}
	s.fd, s.terminal = descriptor(w)
	s.terminal = s.terminal && os.Getenv("TERM") != "dumb"
	s.colour = s.terminal && os.Getenv("NO_COLOR") == ""
	return s
}

func (s *screen) size() (width, height int) {
	width, height, _ = term.GetSize(s.fd)
	if width < 20 || height < 5 {
		return 80, 24
	}
	return width, height
}

func (s *screen) paint(style ansi.Style, text string) string {
	if !s.colour || text == "" || style == nil {
		return text
	}
	return style.Styled(text)
}

func (s *screen) print(text string) {
	if s.drawn > 0 {
		// Erasing first would flicker, and tmux would keep each erased frame in its history.
		text = ansi.CursorUp(s.drawn) + "\r" + strings.ReplaceAll(text, "\n", ansi.EraseLineRight+"\n") + ansi.EraseScreenBelow
	}
	s.drawn = 0
	fmt.Fprint(s.Writer, text)
}

func (s *screen) println(words ...string) { s.print(strings.Join(words, " ") + "\n") }

// lines prints lines that may be cut at the edge of a terminal.
func (s *screen) lines(lines []string) {
	width, _ := s.size()
	var out strings.Builder
	for _, line := range lines {
		line = strings.TrimRight(line, " ")
		if s.terminal {
			line = ansi.Truncate(line, width-1, "…")
		}
		out.WriteString(line + "\n")
	}
	s.print(out.String())
}

// frame prints lines that the next output replaces.
func (s *screen) frame(lines []string) {
	s.lines(lines)
	s.drawn = len(lines)
}

// block prints untrusted text whole, behind a bar, so that no line of it can pass for one of ours.
func (s *screen) block(label, text string, style func(line string) ansi.Style) {
	width, _ := s.size()
	var out strings.Builder
	out.WriteString("  " + s.paint(bold, label) + "\n")
	for line := range strings.SplitSeq(text, "\n") {
		ink := style(line)
		if s.terminal {
			line = wrap(strings.ReplaceAll(line, "\t", "    "), width-5)
		}
		for part := range strings.SplitSeq(line, "\n") {
			out.WriteString("  " + s.paint(faint, "│") + " " + s.paint(ink, part) + "\n")
		}
	}
	s.print(out.String())
}

// wrap breaks a line between words where it can. Unlike ansi.Wrap it drops no space, which may be part of a command.
func wrap(line string, width int) string {
	var out strings.Builder
	used := 0
	for word := range strings.SplitAfterSeq(line, " ") {
		if used > 0 && used+ansi.StringWidth(word) > width {
			out.WriteString("\n")
			used = 0
		}
		word = ansi.Hardwrap(word, width, true)
		out.WriteString(word)
		used += ansi.StringWidth(word[strings.LastIndex(word, "\n")+1:])
	}
	return out.String()
}

func plain(string) ansi.Style { return nil }

// columns lines up cells by the width that they take on a terminal.
func columns(rows [][]string) []string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if widths[i] > 0 {
				line.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
			}
		}
		lines[n] = strings.TrimRight(line.String(), " ")
	}
	return lines
}
