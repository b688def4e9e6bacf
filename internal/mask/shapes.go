package mask

import (
	"regexp"
	"strings"
	"sync"
)

// maxShape bounds one credential. An 8192-bit private key takes under half of it.
const maxShape = 16 << 10

// maxCommand is how far after a command's name its password is looked for.
const maxCommand = 512

// shape is a kind of credential that can be told by its looks.
type shape struct {
	// prefixes, separated by "|", are how it starts.
	prefixes string
	// rest matches what follows a prefix. If it has groups, only the one that matched is secret.
	rest string
	// anywhere is true if the prefix may be in the middle of a word.
	anywhere bool
	// command is true if rest looks through all the arguments of a command.
	command bool
}

var shapes = []shape{
	{prefixes: "eyJ", rest: `[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*`},
	{prefixes: "AKIA|ASIA", rest: `[A-Z2-7]{16}\b`},
	{prefixes: "aws_secret_access_key|AWS_SECRET_ACCESS_KEY|SecretAccessKey", rest: `[\\"' ]*[:=][\\"' ]*([A-Za-z0-9/+]{40})`},
	{prefixes: "AccountKey=|SharedAccessKey=", rest: `([A-Za-z0-9/+]{40,}=*)`},
	{prefixes: "AIza", rest: `[\w-]{35}`},
	{prefixes: "ya29.|GOCSPX-|glpat-|glrt-|glsa_|hvs.|hvb.|pypi-AgE|dckr_pat_", rest: `[\w.-]{19,}\w`},
	{prefixes: "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", rest: `\w{30,}`},
	{prefixes: "sk-proj-|sk-ant-|sk-svcacct-|sk-admin-|sk-or-", rest: `[\w-]{20,}`},
	{prefixes: "sk-|hf_|npm_|gsk_|dop_v1_|AGE-SECRET-KEY-", rest: `[A-Za-z0-9]{32,}`},
	{prefixes: "sk_live_|rk_live_|sk_test_|whsec_", rest: `[A-Za-z0-9]{16,}`},
	{prefixes: "xoxb-|xoxp-|xoxa-|xoxr-|xoxs-|xapp-", rest: `\d[A-Za-z0-9-]{10,}`},
	{prefixes: "hooks.slack.com/services/", rest: `([\w/]{20,})`},
	{prefixes: "Bearer |bearer ", rest: `([\w.~+/-]{20,}=*)`},
	{prefixes: "uthorization|UTHORIZATION", rest: `[\\"' ]*[:=][\\"' \[]*(?i:basic|bearer|token) ([\w.~+/-]{8,}=*)`, anywhere: true},
	{prefixes: "Cookie: |cookie: ", rest: `[\w.-]+=([^\s;"']{16,})`, anywhere: true},
	{prefixes: "&sig=|?sig=|X-Amz-Signature=|X-Goog-Signature=", rest: `([\w%+/=-]{20,})`, anywhere: true},
	{prefixes: `"auth":`, rest: ` ?"([A-Za-z0-9+/]{12,}=*)"`, anywhere: true},
	{prefixes: "jdbc:oracle:thin:", rest: `\w+/([^\s@]+)@`},
	{prefixes: "IDENTIFIED BY |identified by |PASSWORD |with password ", rest: `'([^'\n]+)'`},
	{prefixes: "requirepass |masterauth ", rest: `(?:"([^"\n]+)"|([^\s"'$\\]+)(?:\r?\n|\\n|$))`},
	{prefixes: " -u | --user ", rest: `["']?[A-Za-z][\w.@-]*:([^\s"'$][^\s"']*)`, anywhere: true},
	{prefixes: "mysql -|mysqldump -|mysqladmin -|mariadb -", rest: `(?:[^\n|;]*? -)??p["']?([^\s"'$][^\s"']*)`, command: true},
	{prefixes: "redis-cli ", rest: `(?:[^\n|;]*? )??-a ["']?([^\s"'$][^\s"']*)`, command: true},
	{prefixes: "sshpass |docker login ", rest: `(?:[^\n|;]*? )??-p ?["']?([^\s"'$][^\s"']*)`, command: true},
	{prefixes: "://", rest: `[^\s:/"'<>]*:([^\s/"'<>]+)@`, anywhere: true},
	{
		prefixes: "-----BEGIN ", anywhere: true,
		rest: `[A-Z ]*PRIVATE KEY[A-Z ]*-----(?:((?:-?[^-])+)-----END|((?:(?:\s|\\[nr])+[A-Za-z0-9+/=]{16,})+))`,
	},
	// The same in base64, as a kubeconfig holds it: plain, RSA, EC and OpenSSH.
	{prefixes: "LS0tLS1CRUdJTiB", rest: `(?:QUklWQVRF|SU0EgUFJJVkFU|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZB)[A-Za-z0-9+/]+=*`},
}

type shapeStart struct {
	prefix            string
	anywhere, command bool
	rest              func() *regexp.Regexp
}

// shapeIndex compiles a pattern only when its prefix turns up, so that short-lived programs start fast.
var shapeIndex = sync.OnceValue(func() *index[shapeStart] {
	starts := &index[shapeStart]{}
	for _, s := range shapes {
		rest := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^" + s.rest) })
		for prefix := range strings.SplitSeq(s.prefixes, "|") {
			starts.add(prefix, shapeStart{prefix, s.anywhere, s.command, rest})
		}
	}
	return starts
})

func findShapes(s string) []span {
	var spans []span
	done := 0
	// searched has the place up to which a command's arguments have been looked through, so that time stays linear.
	searched := map[string]int{}
	for at, candidates := range shapeIndex().scan(s) {
		for _, start := range candidates {
			if at < done || !strings.HasPrefix(s[at:], start.prefix) || !start.anywhere && !startsWord(s, at) {
				continue
			}
			from, to := at+len(start.prefix), min(len(s), at+maxShape)
			if start.command {
				if at < searched[start.prefix] {
					continue
				}
				to = min(to, at+maxCommand)
				searched[start.prefix] = from + strings.IndexAny(s[from:min(to, at+maxCommand/2)]+"\n", "\n|;")
			}
			match := start.rest().FindStringSubmatchIndex(s[from:to])
			if match == nil {
				continue
			}
			secret := span{at, from + match[1]}
			for group := 2; group < len(match); group += 2 {
				if match[group] >= 0 {
					secret = span{from + match[group], from + match[group+1]}
				}
			}
			delete(searched, start.prefix)
			spans, done = append(spans, secret), secret.end
		}
	}
	return spans
}

// startsWord also holds after an escape, such as \n or %20, and after a terminal's colour code.
func startsWord(s string, at int) bool {
	if at == 0 {
		return true
	}
	b := s[at-1]
	inWord := b == '-' || b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
	return !inWord || at >= 2 && s[at-2] == '\\' || at >= 3 && s[at-3] == '%' ||
		b == 'm' && strings.Contains(s[max(at-12, 0):at], "\x1b[")
}
