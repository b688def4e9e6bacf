package data

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a,b\n1,\"2,5\"\nTotal,3\n", "sep=;\nx\n;a\n1e3;(€1.000,5)\n", "a: [1, 0x2, .inf]\n", `{"a": 1} 2`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, path := range []string{"a.csv", "a.json", "a.yaml"} {
			value, err := parse(strings.ToValidUTF8(content, ""), Args{Path: path}, io.Discard)
			if err == nil && !json.Valid([]byte(encode(value))) {
				t.Errorf("%s gives %s", path, encode(value))
			}
		}
	})
}
