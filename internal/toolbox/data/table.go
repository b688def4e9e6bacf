package data

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"reins.dev/reins/internal/text"
)

// sampleRows is how many rows decide the delimiter and the header.
const sampleRows = 200

// delimiters are tried in this order. Commas come last, since cells often hold them.
const delimiters = "\t;|,"

// row is a record without its trailing empty cells.
type row struct {
	line  int
	cells []string
	// fields counts the trailing empty cells too, and filled only the cells that hold something.
	fields, filled int
}

var (
	delimiterLine = regexp.MustCompile(`^"?sep=(.)"?\n`)
	totalLabel    = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum|summe|gesamt|合计|总计|合計):?$`)
)

// parseTable reads delimited text as an array of objects. It says in notes what it left out.
func parseTable(content string, args Args, notes io.Writer) (any, error) {
	if isLargeTable(content) {
		return nil, errLargeTable
	}
	var delimiter rune
	if declared := delimiterLine.FindStringSubmatch(content); declared != nil {
		delimiter, content = []rune(declared[1])[0], content[len(declared[0])-1:]
	} else {
		delimiter = findDelimiter(content)
	}
	rows, err := readRows(content, delimiter)
	if err != nil {
		return nil, err
	}
	header, rows, err := splitHeader(rows, args.Header, notes)
	if err != nil {
		return nil, err
	}
	if rows, err = dataRows(header, rows, notes); err != nil {
		return nil, err
	}
	objects := make([]any, len(rows))
	for i := range objects {
		objects[i] = make(map[string]any, len(header.cells))
	}
	names := columnNames(header)
	for i, name := range names {
		column := column{name: name, index: i, rows: rows}
		if i >= len(header.cells) || header.cells[i] == "" {
			if !slices.ContainsFunc(rows, func(r row) bool { return column.cell(r) != "" }) {
				continue
			}
		}
		convert, err := column.converter(args.Decimal, delimiter, notes)
		if err != nil {
			return nil, err
		}
		for j, r := range rows {
			objects[j].(map[string]any)[name] = convert(column.cell(r))
		}
	}
	return objects, nil
}

func readRows(content string, delimiter rune) ([]row, error) {
	rows, err := readQuoted(content, delimiter, -1, false)
	// A quote inside a cell, as in 5" disk, is harmless. One that is never closed swallows rows.
	if errors.Is(err, csv.ErrBareQuote) {
		swallows := func(cell string) bool { return strings.Contains(cell, `"`) && strings.Contains(cell, "\n") }
		lenient, lenientErr := readQuoted(content, delimiter, -1, true)
		if lenientErr == nil && !slices.ContainsFunc(lenient, func(r row) bool { return slices.ContainsFunc(r.cells, swallows) }) {
			return lenient, nil
		}
	}
	return rows, err
}

func readQuoted(content string, delimiter rune, most int, lenient bool) ([]row, error) {
	reader := csv.NewReader(strings.NewReader(content))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, -1, lenient, delimiter != '\t'
	var rows []row
	for widest := 0; len(rows) != most; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return rows, err
		}
		widest = max(widest, len(cells))
		if len(rows) > maxRows || len(rows)*widest > maxCells {
			return nil, errLargeTable
		}
		r := row{fields: len(cells)}
		r.line, _ = reader.FieldPos(0)
		for i := range cells {
			cells[i] = norm.NFC.String(strings.TrimSpace(strings.Trim(cells[i], "\ufeff\u200b")))
			if cells[i] != "" {
				r.cells, r.filled = cells[:i+1], r.filled+1
			}
		}
		if r.filled > 0 {
			rows = append(rows, r)
		}
	}
	return rows, nil
}

// findDelimiter takes the one that splits the most rows alike.
func findDelimiter(content string) rune {
	best, bestCount := ',', 0
	for _, delimiter := range delimiters {
		rows, _ := readQuoted(content, delimiter, sampleRows, true)
		if fields, count := commonest(rows, func(r row) int { return r.fields }); fields > 1 && count > bestCount && 2*count >= len(rows) {
			best, bestCount = delimiter, count
		}
	}
	// In a single column, a comma that the header lacks belongs to the cells.
	rows, _ := readQuoted(content, best, 2, true)
	if best == ',' && len(rows) == 2 && rows[0].fields == 1 && looksNumeric(strings.Join(rows[1].cells, ",")) {
		return '\t'
	}
	return best
}

// commonest returns the measure that most rows share, and how many do. Single cells count only if there is nothing else.
func commonest(rows []row, measure func(row) int) (value, count int) {
	counts := map[int]int{}
	for _, r := range rows {
		if m := measure(r); m > 1 {
			counts[m]++
			if counts[m] > count {
				value, count = m, counts[m]
			}
		}
	}
	return max(value, 1), count
}

func isComment(r row) bool { return strings.HasPrefix(r.cells[0], "#") }

// splitHeader finds the row that names the columns, under any titles and remarks.
func splitHeader(rows []row, line *int, notes io.Writer) (row, []row, error) {
	sample := rows[:min(len(rows), sampleRows)]
	fields, _ := commonest(sample, func(r row) int { return r.fields })
	filled, _ := commonest(sample, func(r row) int { return r.filled })
	if line != nil && *line == 0 {
		return row{fields: fields}, rows, nil
	}
	at := slices.IndexFunc(rows, func(r row) bool {
		if line != nil {
			return r.line == *line
		}
		// An index column may have no name.
		return r.filled >= filled && (r.fields >= fields || !isComment(r)) || r.filled == filled-1 && r.cells[0] == ""
	})
	if at < 0 {
		return row{}, nil, errors.New("no line names the columns; set header to that line's number, or to 0 if there is none")
	}
	header := rows[at]
	if line == nil && slices.ContainsFunc(header.cells, func(cell string) bool { return looksNumeric(cell) && !year.MatchString(cell) }) {
		return row{}, nil, fmt.Errorf("line %d, %s, looks like data and not like names of columns; set header to the number of the line that has them, or to 0 if there is none",
			header.line, excerpt(header))
	}
	if at > 0 {
		fmt.Fprintf(notes, "The header is line %d; what is above it was left out.\n", header.line)
	}
	return header, rows[at+1:], nil
}

var year = regexp.MustCompile(`^(19|20)\d\d$`)

func excerpt(r row) string { return text.Clip(text.JSON(r.cells), 120) }

// dataRows leaves out repeated headers, remarks and a closing total, which would be counted as data.
func dataRows(header row, rows []row, notes io.Writer) ([]row, error) {
	last := len(rows) - 1
	for last >= 0 && rows[last].fields == 1 && header.filled > 1 {
		last--
	}
	kept, left := rows[:0], 0
	for i, r := range rows {
		isTotal := i == last && i > 0 && totalLabel.MatchString(r.cells[slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })])
		switch {
		case isTotal, i > last, slices.Equal(r.cells, header.cells), isComment(r) && r.fields != header.fields:
			left++
			if left <= 5 {
				fmt.Fprintf(notes, "Line %d, %s, is a total, a remark or the header again, and was left out.\n", r.line, excerpt(r))
			}
		case len(r.cells) > header.fields:
			return nil, fmt.Errorf("line %d, %s, has %d cells under %d names; quote any cell that holds the delimiter, or set header to the right line",
				r.line, excerpt(r), len(r.cells), header.fields)
		default:
			kept = append(kept, r)
		}
	}
	if left > 5 {
		fmt.Fprintf(notes, "So were %d more lines.\n", left-5)
	}
	return kept, nil
}

// columnNames gives each column a name of its own.
func columnNames(header row) []string {
	names, taken := make([]string, header.fields), map[string]bool{}
	for i := range names {
		base := fmt.Sprint("column", i+1)
		if i < len(header.cells) && header.cells[i] != "" {
			base = strings.Join(strings.Fields(header.cells[i]), " ")
		}
		for names[i] = base; taken[names[i]]; {
			names[i] += fmt.Sprint("_", i+1)
		}
		taken[names[i]] = true
	}
	return names
}
