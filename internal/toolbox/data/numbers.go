package data

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

var (
	// amount splits a cell into its signs, currency and digits.
	amount = regexp.MustCompile(`^(\(?)([-+−]?)(\p{Sc}?)\p{Zs}?([-−]?)([.,]?\d(?:[\d.,'’\p{Zs}]*\d)?)([eE][-+]?\d{1,3})?(-?)\p{Zs}?(\p{Sc}?)(\)?)$`)
	// digitsWith matches the digits of a number that has the given decimal mark.
	digitsWith = map[string]*regexp.Regexp{
		".": regexp.MustCompile(`^(0|[1-9]\d*|[1-9]\d{0,2}([,'’\p{Zs}]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})?(\.\d+)?$`),
		",": regexp.MustCompile(`^(0|[1-9]\d*|[1-9]\d{0,2}([.'’\p{Zs}]\d{3})+)?(,\d+)?$`),
	}
	plainInteger = regexp.MustCompile(`^-?(0|[1-9]\d*)$`)
	missing      = map[string]bool{"": true, "-": true, "–": true, "—": true, "na": true, "n/a": true, "#n/a": true, "nan": true, "null": true, "none": true, `\n`: true}
)

func looksNumeric(cell string) bool { return amount.MatchString(cell) }

// number reads a cell that has the given decimal mark, and returns its currency too.
func number(cell, decimal string) (value json.Number, currency string, ok bool) {
	if plainInteger.MatchString(cell) {
		return json.Number(cell), "", true
	}
	m := amount.FindStringSubmatch(width.Fold.String(cell))
	if m == nil || !digitsWith[decimal].MatchString(m[5]) || len(m[1]) != len(m[9]) {
		return "", "", false
	}
	digits := strings.Map(func(r rune) rune {
		if string(r) == decimal {
			return '.'
		} else if r < '0' || r > '9' {
			return -1
		}
		return r
	}, m[5])
	if strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if digits == "" || digits[0] == '.' {
		digits = "0" + digits
	}
	// Accountants write a loss in brackets.
	if m[1]+strings.TrimPrefix(m[2], "+")+m[4]+m[7] != "" {
		digits = "-" + digits
	}
	if m[6] != "" {
		scaled, err := strconv.ParseFloat(digits+m[6], 64)
		return json.Number(strconv.FormatFloat(scaled, 'f', -1, 64)), m[3] + m[8], err == nil
	}
	return json.Number(digits), m[3] + m[8], true
}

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

// converter reads the column as numbers if all of its cells are, in one way, and otherwise as text, with dates as YYYY-MM-DD.
func (c column) converter(decimal string, delimiter rune, notes io.Writer) (func(string) any, error) {
	mark := decimal
	if mark == "" {
		mark = "."
	}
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
