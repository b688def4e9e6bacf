package mask

import (
	"slices"
	"strings"
)

// sensitivity is what a name says about its value.
type sensitivity int

const (
	harmless sensitivity = iota
	// ambiguous names, such as a bare "secret" or "token", are also used for objects and in sentences.
	ambiguous
	// keyName is the name of a generated credential, and passwordName of one that a person may have chosen.
	keyName
	passwordName
)

var (
	passwordEndings = strings.Fields("password passwd passphrase pwd requirepass 密码 口令")
	keyEndings      = strings.Fields("secret token apikey accesskey secretkey privatekey encryptionkey signingkey masterkey licensekey " +
		"sharedkey authkey accountkey appkey secretkeybase 密钥 令牌")
	// variants may follow the ending, as in DB_PASSWORD_OLD.
	variants = strings.Fields("old new prod production staging dev test value plain hash b base")
	// references come before the ending in the name of something that only points to a credential, or is none.
	references = strings.Fields("existing pull tls from checksum page next continue continuation resume no ask first second render")
)

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isUpper(b byte) bool  { return 'A' <= b && b <= 'Z' }

// wordsOf splits db.password, DB_PASSWORD and dbPassword alike, into words in lower case.
func wordsOf(name string) []string {
	var words []string
	start := 0
	for i := 0; i <= len(name); i++ {
		inWord := i < len(name) && (isLetter(name[i]) || name[i] > 0x7f)
		if inWord && (i == 0 || !isUpper(name[i]) || isUpper(name[i-1])) {
			continue
		}
		if start < i {
			words = append(words, strings.ToLower(name[start:i]))
		}
		start = i
		if !inWord {
			start++
		}
	}
	return words
}

func sensitivityOf(name string) sensitivity {
	words := wordsOf(name)
	if len(words) > 1 && slices.Contains(variants, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	joined := strings.Join(words, "")
	endsIn := func(ending string) bool { return strings.HasSuffix(joined, ending) }
	switch last := len(words) - 1; {
	case last < 0, last > 0 && slices.Contains(references, words[last-1]):
		return harmless
	case slices.ContainsFunc(passwordEndings, endsIn), last > 0 && words[last] == "pass":
		return passwordName
	case name == "SECRET", name == "TOKEN", name == "--token":
		return keyName
	case joined == "secret", joined == "token", joined == "pass", endsIn("credential"), endsIn("credentials"):
		return ambiguous
	case slices.ContainsFunc(keyEndings, endsIn):
		return keyName
	}
	return harmless
}

// Sensitive reports whether a variable, a flag or a key of this name holds a credential, going by the name and the value.
func Sensitive(name, value string) bool {
	return sensitivityOf(name).covers(strings.TrimSpace(value))
}

var nonValues = strings.Fields("true false yes no on off null nil none undefined unset empty required optional enabled disabled " +
	"redacted masked hidden filtered string %s %v %q ?")

// covers reports whether a value may be a credential, and is not something that stands in for one.
func (s sensitivity) covers(value string) bool {
	switch {
	case s == harmless, strings.Trim(value, "*.") == "", len(value) > 2 && strings.Trim(value, "xX") == "", isPlaceholder(value), isPath(value),
		slices.Contains(nonValues, strings.ToLower(strings.Trim(value, "[]()*"))):
		return false
	case s == ambiguous:
		return len(value) >= 6 && !isObjectName(value)
	}
	return s == passwordName || len(value) >= MinLength
}

func isPlaceholder(value string) bool {
	for _, ends := range [...][2]string{{"${", "}"}, {"$(", ")"}, {"{{", "}}"}, {"<", ">"}} {
		if strings.HasPrefix(value, ends[0]) && strings.Index(value, ends[1]) == len(value)-len(ends[1]) {
			return true
		}
	}
	return len(value) > 1 && value[0] == '$' && strings.Trim(value[1:], "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}

const lowerCase = "abcdefghijklmnopqrstuvwxyz"

func isPath(value string) bool {
	return len(value) > 1 && value[0] == '/' && isLetter(value[1]) && strings.Trim(value, lowerCase+"0123456789/._-") == ""
}

// isObjectName reports whether a value looks like shop/db-login, and so names a Secret.
func isObjectName(value string) bool {
	return strings.ContainsAny(value, "-/") && strings.Trim(value, lowerCase+"/.-") == ""
}
