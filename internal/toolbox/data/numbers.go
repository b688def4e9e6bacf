package data

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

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
