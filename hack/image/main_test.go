package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

func TestTagFollowsContent(t *testing.T) {
	dir := t.TempDir()
	program, saved := filepath.Join(dir, "program"), filepath.Join(dir, "test.tar")
	build := func(content string, modified time.Time) string {
		t.Helper()
		if err := os.WriteFile(program, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(program, modified, modified); err != nil {
			t.Fatal(err)
		}
		image, err := recipe{layers: [][]entry{{{path: "program", source: program, mode: 0o755}}}}.build()
		if err != nil {
			t.Fatal(err)
		}
		tag, err := save(image, "test", dir)
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := tarball.ImageFromPath(saved, nil)
		if err != nil {
			t.Fatal(err)
		}
		if id, err := loaded.ConfigName(); err != nil || tag != "reins.invalid/test:"+id.Hex[:16] {
			t.Fatalf("the archive holds %s, not %s (%v)", id, tag, err)
		}
		return tag
	}

	first := build("one", time.Unix(1, 0))
	if err := os.Truncate(saved, 600); err != nil { // as an interrupted build leaves it
		t.Fatal(err)
	}
	if again := build("one", time.Unix(2, 0)); again != first {
		t.Errorf("the same content gave %s and %s", first, again)
	}
	if build("two", time.Unix(1, 0)) == first {
		t.Error("other content kept the tag")
	}
}
