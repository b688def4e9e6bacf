//go:build linux

package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/runner/frame"
)

// FuzzWorkspace hands in files at any paths, and leaves a link to anywhere among them.
func FuzzWorkspace(f *testing.F) {
	f.Add("a\n数据/b\nc/d/e", "link", "c/d")
	f.Add("../out\n/out", "link", "..")
	f.Add("a\na/b", "link", "../private")
	f.Add("a/./b\na//b\n\xff", "a/up", "..")
	f.Add("a\na", "link", "a")
	f.Fuzz(func(t *testing.T, paths, link, target string) {
		pod := t.TempDir()
		dir, again := filepath.Join(pod, "workspace"), filepath.Join(pod, "again")
		for _, err := range []error{os.Mkdir(dir, 0o755), os.Mkdir(again, 0o755), os.WriteFile(filepath.Join(pod, "private"), []byte("private"), 0o644)} {
			equal(t, err, nil)
		}
		var files []frame.File
		for i, path := range strings.SplitN(paths, "\n", 8) {
			files = append(files, frame.File{Path: path, Data: []byte{byte(i)}, Executable: i%2 == 0})
		}
		handed, err := unpack(dir, files)
		beside, _ := os.ReadDir(pod)
		equal(t, len(beside), 3)
		if err != nil {
			return
		}
		if changes, err := collect(dir, handed, mask.Values()); err == nil && len(changes) > 0 {
			t.Fatalf("nothing ran, and yet %+v changed", changes)
		}

		if !filepath.IsLocal(link) || os.Symlink(target, filepath.Join(dir, link)) != nil {
			return
		}
		carried, err := collect(dir, nil, mask.Values())
		if err != nil {
			return
		}
		for _, file := range carried {
			if !filepath.IsLocal(file.Path) || len(file.Data) != 1 {
				t.Fatalf("%+v is from outside the workspace", file)
			}
		}
		_, err = unpack(again, carried)
		equal(t, err, nil)
		arrived, err := collect(again, nil, mask.Values())
		equal(t, err, nil)
		equal(t, arrived, carried)
	})
}
