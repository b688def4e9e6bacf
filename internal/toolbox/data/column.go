package data

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
)

// column is one field of every row. Its cells together decide how each of them is read.
type column struct {
	name  string
	index int
	rows  []row
}

func (c column) cell(r row) string {
	if c.index < len(r.cells) {
		return r.cells[c.index]
	}
	return ""
}

// reading is how a column reads as numbers with one decimal mark.
type reading struct {
	numbers int
	// misfit is the first row that is no such number.
	misfit *row
}

func (c column) read(decimal string) reading {
	var result reading
	var currency string
	for i, r := range c.rows {
		if missing[strings.ToLower(c.cell(r))] {
			continue
		}
		_, unit, ok := number(c.cell(r), decimal)
		if currency == "" {
			currency = unit
		}
		if ok && (unit == "" || unit == currency) {
			result.numbers++
		} else if result.misfit == nil {
			result.misfit = &c.rows[i]
		}
		if i == sampleRows && result.numbers == 0 && result.misfit != nil {
			break
		}
	}
	return result
}

// withUnit matches a cell such as 12% or 250ms.
var withUnit = regexp.MustCompile(`^[-+]?\d[\d.,]*\p{Zs}?(%|\pL{1,3})$`)

// converter reads the column as numbers if all of its cells are, in one way, and otherwise as text, with dates as YYYY-MM-DD.
func (c column) converter(decimal string, delimiter rune, notes io.Writer) (func(string) any, error) {
	mark := cmp.Or(decimal, ".")
	best := c.read(mark)
	if decimal == "" {
		if best.misfit != nil {
			if other := c.read(","); other.numbers > best.numbers {
				mark, best = ",", other
			}
		} else if err := c.checkUnambiguous(delimiter); err != nil {
			return nil, err
		}
	}
	if best.misfit == nil && best.numbers > 0 {
		return func(cell string) any {
			if value, _, ok := number(cell, mark); ok {
				return value
			}
			return nil
		}, nil
	}
	if 2*best.numbers >= len(c.rows) && best.misfit != nil {
		fmt.Fprintf(notes, "Column %q is text, not numbers, because line %d has %q.\n", c.name, best.misfit.line, c.cell(*best.misfit))
	} else if best.misfit != nil && withUnit.MatchString(c.cell(*best.misfit)) {
		fmt.Fprintf(notes, "Column %q is text, which jq takes to be greater than any number: remove the unit from cells such as %q, and use tonumber.\n", c.name, c.cell(*best.misfit))
	}
	layout, dated := c.dateLayout(notes)
	return func(cell string) any {
		if cell == "" {
			return nil
		}
		if dated {
			date, _ := time.Parse(layout, cell)
			return date.Format(time.DateOnly)
		}
		return cell
	}, nil
}

// checkUnambiguous refuses a column that gives other numbers with a decimal comma, if the file may have those.
func (c column) checkUnambiguous(delimiter rune) error {
	for _, r := range c.rows {
		cell := c.cell(r)
		// Where commas divide cells, a point is a decimal point.
		if !strings.Contains(cell, ",") && (delimiter == ',' || !strings.Contains(cell, ".")) {
			continue
		}
		if c.read(",").misfit != nil {
			return nil
		}
		return fmt.Errorf(`column %q has %q on line %d, where the mark may be for decimals or for thousands; set decimal to "." or ","`, c.name, cell, r.line)
	}
	return nil
}
