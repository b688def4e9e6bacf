// Image builds the dev cluster's container images without Docker.
//
// It reads the programs from a folder, writes NAME.tar there, and prints the image's reference.
// The tag is a hash of the content, so a changed image rolls out and an unchanged one does not.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

func main() {
	dir := flag.String("dir", "bin/images", "folder that holds the programs and gets the archive")
	flag.Parse()
	if err := run(*dir, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(dir string, args []string) error {
	if len(args) != 1 {
		return errors.New("name one image: manager, toolbox, busybox or pause")
	}
	recipe, err := recipeFor(args[0], dir)
	if err != nil {
		return err
	}
	image, err := recipe.build()
	if err != nil {
		return err
	}
	tag, err := save(image, args[0], dir)
	if err != nil {
		return err
	}
	fmt.Println(tag)
	return nil
}

// save writes the archive unless the one that is there already holds this image.
func save(image v1.Image, repository, dir string) (string, error) {
	id, err := image.ConfigName()
	if err != nil {
		return "", err
	}
	// No registry can ever answer for .invalid.
	tag, err := name.NewTag("reins.invalid/" + repository + ":" + id.Hex[:16])
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, repository+".tar")
	// The manifest is written last, so an archive that was cut short has none.
	saved, err := tarball.LoadManifest(func() (io.ReadCloser, error) { return os.Open(path) })
	if err == nil && len(saved) == 1 && len(saved[0].RepoTags) == 1 && saved[0].RepoTags[0] == tag.String() {
		return tag.String(), nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return tag.String(), tarball.WriteToFile(path, tag, image)
}
