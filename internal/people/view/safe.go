// Package view works out what a person is shown of a task. The terminal and the page both draw from it.
package view

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe spells out the characters that could steer a terminal or reorder text. Lines and tabs stay.
func Safe(s string) string {
	return escape(strings.ReplaceAll(s, "\r\n", "\n"), steers, spell)
}

// SafeJSON escapes those of the same characters that JSON allows in a string. The value stays the same.
func SafeJSON(s string) string {
	return escape(s, steers, func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}

// Exact is Safe for what a person must judge: it also spells out every character that takes no ink.
func Exact(s string) string { return escape(s, hides, spell) }

func steers(r rune) bool {
	return (r < ' ' || r > '~') && r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// hides also covers what Unicode counts as letters and marks but draws as nothing, such as the Hangul filler.
func hides(r rune) bool {
	return r != '\n' && r != '\t' && !unicode.IsGraphic(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func spell(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") }

func escape(s string, unsafe func(rune) bool, as func(rune) string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for _, r := range s {
		if unsafe(r) {
			out.WriteString(as(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

var bareWord = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)

// Command writes a command as a shell would take it, so that it is plain where each argument ends.
func Command(argv ...string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		switch {
		case strings.ContainsFunc(arg, hides):
			words[i] = "$'" + Exact(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(arg)) + "'"
		case bareWord.MatchString(arg):
			words[i] = arg
		default:
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
