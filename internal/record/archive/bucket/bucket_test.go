package bucket

import (
	"strings"
	"testing"
)

func TestOpen(t *testing.T) {
	const pasted = " http://s3.example:8333/records/a//b/\n"
	for address, want := range map[string]string{
		"https://s3.example/records":             "records ",
		pasted:                                   "records a/b/",
		"https://s3.example":                     "must begin with a bucket's name",
		"s3://records":                           "must be https://HOST/BUCKET",
		"https://key:hunter2@s3.example/records": "with no user",
	} {
		var got string
		if b, err := Open(address, "", nil); err != nil {
			got = err.Error()
		} else {
			got = b.name + " " + b.prefix
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q: got %q, want %q", address, got, want)
		}
	}
}

func TestKeysAreNeverGuessed(t *testing.T) {
	for _, name := range []string{"AWS_SECRET_ACCESS_KEY", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_FULL_URI"} {
		t.Setenv(name, "")
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "id\r\n")
	if _, err := KeysFromEnvironment(); err == nil {
		t.Error("half a pair of keys was taken")
	}
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret\n")
	keys, err := KeysFromEnvironment()
	if err != nil {
		t.Fatal(err)
	}
	if value, err := keys.GetWithContext(nil); err != nil || value.AccessKeyID != "id" || value.SecretAccessKey != "secret" {
		t.Errorf("got %+v, %v", value, err)
	}
}
