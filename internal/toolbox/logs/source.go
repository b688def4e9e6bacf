package logs

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
)

// maxLine is how much of one line is read.
const maxLine = 1 << 20

var (
	credentials = mask.New()
	escape      = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
	// keyLine matches a line in the body of a PEM block.
	keyLine = regexp.MustCompile(`(^\s*[A-Za-z0-9+/=]*|[A-Za-z0-9+/=]{40,}|^(Proc-Type|DEK-Info):.*)\s*$`)
)

// Source takes the lines of one run of one container, in the order in which they were written.
type Source struct {
	name   string
	digest *Digest
	// Count is how many lines it was given, and First and Last are when two of them were written.
	Count       int
	First, Last time.Time

	inKey bool
	open  assembler
	// recent holds the latest entries, wanted or not. The entry with the number n is at n modulo its length.
	recent []entry
	// entries is how many have ended. lastWanted and lastMatch are the numbers of two of them, counted from 1.
	entries, lastWanted, lastMatch int
	kept                           window
}

// UnreadableError is what a container runtime wrote in place of a log.
type UnreadableError string

func (e UnreadableError) Error() string { return string(e) }

// Read takes a stream in which each line begins with its time, as the kubelet writes it, and closes the Source.
// After a stream has broken off, it can take another, of which it skips the lines that it has had.
func (s *Source) Read(stream io.Reader) error {
	defer s.Close()
	reader, had, until := bufio.NewReaderSize(stream, maxLine), s.Last, s.digest.query.Until
	for starts := true; ; {
		chunk, err := reader.ReadSlice('\n')
		more, ends := errors.Is(err, bufio.ErrBufferFull), errors.Is(err, io.EOF)
		if err != nil && !more && !ends {
			return err
		}
		if starts && len(chunk) > 0 {
			stamp, rest, _ := bytes.Cut(bytes.TrimSuffix(chunk, []byte("\n")), []byte(" "))
			var at time.Time
			if at.UnmarshalText(stamp) != nil {
				// The kubelet has answered 200 by the time that it meets a fault, so it writes the fault with no time.
				return UnreadableError(text.Line(credentials.String(string(chunk)), 200))
			}
			if more {
				s.digest.overlong++
			}
			if at.After(had) {
				s.Add(at, string(rest))
			}
			ends = ends || !until.IsZero() && at.Sub(until) > time.Second
		}
		if ends {
			return nil
		}
		starts = !more
	}
}

// Add takes one line, without its line break.
func (s *Source) Add(at time.Time, written string) {
	if s.Count == 0 {
		s.First = at
	}
	s.Count, s.Last = s.Count+1, at
	query := s.digest.query
	if !query.covers(at) {
		return
	}
	s.digest.count(at)
	// Masking comes first: a credential that has been cut has no shape, and a filter must not be able to probe one.
	written = s.hide(clean(written))
	if written == "" {
		s.open.blank = true
		return
	}
	shown, structured := restate(written, at)
	if !s.open.continuedBy(at, written, structured) {
		s.Close()
	}
	if query.Raw {
		shown = written
	}
	f := query.filter
	// Someone who knows the log's format may look for level=error, which is shown as ERROR.
	if f != nil && (shown != written && f.matches(written) || f.seeksTime && f.matches(at.UTC().Format(time.TimeOnly)+" "+shown)) {
		s.open.matched = true
	}
	for part := range strings.SplitSeq(shown, "\n") {
		s.open.add(at, part, f)
	}
}

// Close ends the entry that is being put together. Call it after the last line.
func (s *Source) Close() {
	if len(s.open.lines) > 0 {
		s.entries++
		s.open.number, s.open.source = s.entries, s
		s.choose(&s.open.entry)
		s.recent[s.entries%len(s.recent)].set(&s.open.entry)
	}
	s.open = assembler{entry: entry{lines: s.open.lines[:0]}}
}

// choose passes an entry on if it matches the filter or is near one that does.
func (s *Source) choose(e *entry) {
	query := s.digest.query
	if query.filter == nil || e.matched {
		s.digest.matches++
		s.lastMatch = e.number
		for _, earlier := range s.before(e, min(query.context, e.number-s.lastWanted-1)) {
			s.digest.add(&earlier)
		}
	} else if s.lastMatch == 0 || e.number > s.lastMatch+query.context {
		return
	}
	s.lastWanted = e.number
	s.digest.add(e)
}

// before returns copies of the entries that came just before the one that is ending.
func (s *Source) before(e *entry, most int) []entry {
	earlier := make([]entry, min(most, e.number-1))
	for i := range earlier {
		earlier[i].set(&s.recent[(e.number-len(earlier)+i)%len(s.recent)])
	}
	return earlier
}

// hide masks credentials, and the body of a private key that is printed over several lines.
func (s *Source) hide(line string) string {
	s.inKey = s.inKey && keyLine.MatchString(line)
	if s.inKey {
		return mask.Marker
	}
	s.inKey = strings.HasSuffix(line, "PRIVATE KEY-----") && strings.Contains(line, "BEGIN")
	return credentials.String(line)
}

// clean removes colours, control characters, a byte-order mark and space at the end, and repairs invalid UTF-8.
func clean(line string) string {
	line = strings.TrimRight(line, " \t\r")
	for i := range len(line) {
		if b := line[i]; b >= 0x7f || b < ' ' && b != '\t' {
			if strings.Contains(line, "\x1b") {
				line = escape.ReplaceAllString(line, "")
			}
			return strings.TrimRight(strings.Map(printable, line), " \t")
		}
	}
	return line
}

func printable(r rune) rune {
	switch {
	case r == '\r', r == '\u2028', r == '\u2029':
		return ' '
	case r == '\ufeff', unicode.IsControl(r) && r != '\t' && r != '\n', r > 0xff && unicode.Is(unicode.Bidi_Control, r):
		return -1
	}
	return r
}
