package mask

import (
	"encoding/base64"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func TestValues(t *testing.T) {
	const secret = `p@ss "w/rd" <é>&1`
	m := New(secret+"\n", "abcd", "cdef", "no", "", "first line of a file\nsecond line of a file")
	for input, want := range map[string]string{
		"a " + secret + " b":                        "a [masked] b",
		`p@ss \"w/rd\" <é>&1`:                       Marker,
		`p@ss \"w/rd\" \u003cé\u003e\u00261`:        Marker,
		`p@ss \"w/rd\" <\u00e9>&1`:                  Marker,
		`p@ss \"w\/rd\" <é>&1`:                      Marker,
		`?p=p%40ss+%22w%2Frd%22+%3C%C3%A9%3E%261&q`: "?p=[masked]&q",
		`p%40ss%20%22w%2Frd%22%20%3C%C3%A9%3E%261`:  Marker,
		b64(secret):        Marker,
		b64(secret + "\n"): Marker,
		b64(secret)[:10] + "\r\n  " + b64(secret)[10:]:        Marker,
		"xabcdefx abcdabcd":                                   "x[masked]x [masked][masked]",
		"no, ab cd":                                           "no, ab cd",
		"2: second line of a file":                            "2: [masked]",
		"  first line of a file\r\n  second line of a file\n": "  [masked]\n",
	} {
		if got := m.String(input); got != want {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
}

// The samples are put together here, so that no scanner takes them for real credentials.
func TestShapes(t *testing.T) {
	body := strings.Repeat("aB3d", 10)
	jwt := "eyJ" + body + ".eyJ" + body + "." + body
	begin, end := "-----BEGIN RSA "+"PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"
	for input, want := range map[string]string{
		"token=" + jwt + ";":                         "token=[masked];",
		`"a\n` + jwt + `"`:                           `"a\n[masked]"`,
		"\x1b[31mghp_" + body:                        "\x1b[31m[masked]",
		"AKIA" + strings.Repeat("Q7", 8):             Marker,
		"aws_secret_access_key = " + body:            "aws_secret_access_key = [masked]",
		"key sk-ant-api03-" + body + ".":             "key [masked].",
		"密钥sk-" + body:                               "密钥[masked]",
		"xoxb-1234-" + body:                          Marker,
		"Authorization: Basic " + b64("user:pass"):   "Authorization: Basic [masked]",
		"-H 'X: Bearer " + body + "'":                "-H 'X: Bearer [masked]'",
		"postgres://shop:p@ss@db:5432/shop":          "postgres://shop:[masked]@db:5432/shop",
		begin + "\n" + body + "\nAQ==\n" + end:       begin + Marker + end,
		begin + `\n` + body + `\n` + body + " later": begin + Marker + " later",
		"client-key-data: " + b64(begin+"\n"+body):   "client-key-data: [masked]",
	} {
		if got := New().String(input); got != want {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
		if got := Values().String(input); got != input {
			t.Errorf("%q: Values masked a shape", input)
		}
	}
}

const ordinary = `pod/checkout-7d9f8b6c5d-x2x4q uid 3f2b8a9e-1c4d-4e5f-8a7b-9c0d1e2f3a4b commit 4b825dc642cb6eb9a060e54bf8d69288fbee4904
docker://shop/web:1.2@sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855 task-0123456789abcdef0123456789abcdef
sk-learn-worker-7d9f8b6c5d-x2x4q-and-more {"url":"http://web:80","owner":"a@example.com"} ssh://git@example.com/shop ASIA-PACIFIC
the Bearer token is missing; expected a -----BEGIN PRIVATE KEY----- header
-----BEGIN CERTIFICATE-----
MIIBszCCAVmgAwIBAgIUQ0aB3daB3daB3daB3d
-----END CERTIFICATE-----
`

func TestOrdinaryOutputIsLeftAlone(t *testing.T) {
	if got := New("hunter2").String(ordinary); got != ordinary {
		t.Errorf("got %s", got)
	}
}

func TestBase64AtAnyAlignment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[!-~]{8,90}`).Draw(t, "secret")
		encoded := b64(rapid.String().Draw(t, "before") + secret + rapid.String().Draw(t, "after"))
		var wrapped strings.Builder
		for i, r := range encoded {
			if wrapped.WriteRune(r); i%76 == 75 {
				wrapped.WriteByte('\n')
			}
		}
		left := strings.NewReplacer(Marker, "", "\n", "").Replace(New(secret).String(wrapped.String()))
		if hidden := len(encoded) - len(left); hidden < len(secret)*8/6-1 {
			t.Fatalf("only %d characters are hidden in %s", hidden, left)
		}
	})
}

func TestWriterAgreesWithString(t *testing.T) {
	m := New("hunter2", strings.Repeat("long secret ", 9))
	unit := "a hunter2 " + b64("u:hunter2") + " redis://:pw@host " + strings.Repeat("long secret ", 9) + "Bearer " + strings.Repeat("x", 30) + "\n"
	// Each padding puts the first cut at another place in the unit.
	for padding := 0; padding < len(unit); padding += 3 {
		input := strings.Repeat(".", 272<<10-len(unit)-padding) + strings.Repeat(unit, 100)
		var out strings.Builder
		w := NewWriter(func() *Masker { return m }, &out)
		for rest := input; rest != ""; rest = rest[min(len(rest), 4096):] {
			_, _ = io.WriteString(w, rest[:min(len(rest), 4096)])
		}
		if out.Len() == 0 {
			t.Fatal("nothing was passed on before the end")
		}
		if err := w.Close(); err != nil || out.String() != m.String(input) {
			t.Fatalf("padding %d: the stream differs, error %v", padding, err)
		}
	}
}

func FuzzString(f *testing.F) {
	f.Add("hunter2", "a ", " b")
	f.Add("a b\nc d e f g h i j k l m n o p q r s", "://u:", "@ eyJ")
	f.Fuzz(func(t *testing.T, secret, before, after string) {
		got := New(secret).String(before + secret + after)
		if trimmed := strings.TrimSpace(secret); len(trimmed) >= MinLength {
			for part := range strings.SplitSeq(got, Marker) {
				if strings.Contains(part, trimmed) {
					t.Errorf("the secret is left in %q", got)
				}
			}
		}
	})
}

func BenchmarkString(b *testing.B) {
	input := strings.Repeat(ordinary, 2000)
	for name, m := range map[string]*Masker{"shapes": New(), "shapes and values": New("hunter2", strings.Repeat("token", 200))} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(input)))
			for b.Loop() {
				m.String(input)
			}
		})
	}
}
