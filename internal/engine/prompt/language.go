package prompt

import (
	"fmt"
	"strings"
	"unicode"

	"reins.dev/reins/internal/text"
)

// language is one that a text's script gives away. A small model answers English findings in English, whatever it
// is told, unless its grammar makes it begin in the task's language.
type language struct {
	script *unicode.RangeTable
	// note asks for the language, and letters is the class of characters that an answer in it begins with.
	note, letters string
}

// Japanese has Chinese characters too, so it comes first.
var languages = []language{
	{unicode.Hiragana, "message は日本語で書いてください。", "ぁ-ヿ一-龥"},
	{unicode.Hangul, "message는 한국어로 작성하세요.", "가-힣"},
	{unicode.Han, "请用中文写 message。", "一-龥"},
}

// languageOf returns the language of a task, or the zero value if its script does not show one.
func languageOf(input string) language {
	latinWords := len(nameLike.FindAllString(strings.ToLower(input), -1))
	for _, candidate := range languages {
		letters := 0
		for _, r := range input {
			if unicode.Is(candidate.script, r) {
				letters++
			}
		}
		if letters > latinWords {
			return candidate
		}
	}
	return language{}
}

// answerSchema is the schema of the answer to a task.
func answerSchema(input string) fragment {
	letters := languageOf(input).letters
	if letters == "" {
		return stringSchema
	}
	return fmt.Appendf(nil, `{"type":"string","pattern":%s}`, text.JSON(`^[`+letters+`]{2}[^"\\\n]*$`))
}
