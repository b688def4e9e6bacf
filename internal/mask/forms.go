package mask

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"reins.dev/reins/internal/text"
)

// distinctive is the length from which text is unlikely to turn up by chance, even across words.
const distinctive = 16

// learn indexes each form in which a program is likely to print the secret.
func (m *Masker) learn(secret string) {
	trimmed := strings.TrimSpace(secret)
	if len(trimmed) < MinLength {
		return
	}
	seen := map[string]bool{}
	add := func(form string, wraps bool) {
		if seen[form] || len(form) < MinLength {
			return
		}
		seen[form] = true
		// Twice the length leaves room for the line breaks and indents of a wrapped form.
		m.reach = max(m.reach, 2*len(form))
		if squeezed := squeeze(form); wraps || len(squeezed) >= distinctive {
			m.wrapped.add(squeezed, squeezed)
		} else {
			m.exact.add(form, form)
		}
	}
	for _, form := range escapedForms(trimmed) {
		add(form, false)
	}
	for line := range strings.Lines(trimmed) {
		line = strings.TrimSpace(line)
		if len(line) >= distinctive && !strings.HasPrefix(line, "-----") {
			add(line, false)
		}
	}
	for _, value := range []string{secret, trimmed, trimmed + "\n"} {
		for _, form := range base64Forms(value) {
			add(form, true)
		}
	}
}

func escapedForms(secret string) []string {
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	plain := unquote(text.JSON(secret))
	html, _ := json.Marshal(secret) // A string always encodes.
	query := url.QueryEscape(secret)
	percent := strings.ReplaceAll(query, "+", "%20")
	return []string{
		secret,
		plain, unquote(string(html)), asciiOnly(plain), strings.ReplaceAll(plain, "/", `\/`),
		query, percent, strings.ReplaceAll(percent, "%2F", "/"), url.PathEscape(secret), url.User(secret).String(),
	}
}

// asciiOnly escapes as Python's JSON encoder does.
func asciiOnly(s string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		if unit < utf8.RuneSelf {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}

// base64Forms returns the value's own encoding and, for each place that it can have in a group of
// three bytes, the characters that do not depend on its neighbours.
func base64Forms(value string) []string {
	var forms []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(value)))
		for offset := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, offset), value...))
			forms = append(forms, encoded[(offset*8+5)/6:(offset+len(value))*8/6])
		}
	}
	return forms
}
