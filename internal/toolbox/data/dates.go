package data

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

var dateLayouts = []string{
	"2/1/2006", "1/2/2006", "2.1.2006", "2-1-2006", "1-2-2006", "2006/1/2", "2006.1.2", "2006年1月2日",
	"2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
}

// dateLayout returns the one way in which all of a column's cells are dates, if there is one.
func (c column) dateLayout(notes io.Writer) (layout string, found bool) {
	layouts, example := slices.Clone(dateLayouts), ""
	for _, r := range c.rows {
		if cell := c.cell(r); cell != "" && len(layouts) > 0 {
			example = cell
			layouts = slices.DeleteFunc(layouts, func(layout string) bool {
				_, err := time.Parse(layout, cell)
				return err != nil
			})
		}
	}
	if example == "" || len(layouts) == 0 {
		return "", false
	}
	// Only May fits two layouts that name the month, and they agree.
	if len(layouts) > 1 && !strings.Contains(layouts[0], "Jan") {
		fmt.Fprintf(notes, "Column %q stays text, which does not sort by date: %q could have the day or the month first. Use strptime.\n", c.name, example)
		return "", false
	}
	return layouts[0], true
}
