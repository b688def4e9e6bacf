package main

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	nonRoot      = "65532:65532"
	certificates = "etc/ssl/certs/ca-certificates.crt"
)

// A recipe is an image's settings and files. The Dockerfile describes the same manager and toolbox.
type recipe struct {
	config v1.Config
	layers [][]entry
}

// An entry is a copy of the host's file source, a symbolic link, or else a directory.
type entry struct {
	path, source, link string
	mode               int64
}

func recipeFor(image, programs string) (recipe, error) {
	program := func(dir, name string) entry {
		return entry{path: path.Join(dir, name), source: filepath.Join(programs, name), mode: 0o755}
	}
	trust := []entry{{path: certificates, source: "/" + certificates, mode: 0o644}}
	if image == "manager" {
		return recipe{
			config: v1.Config{User: nonRoot, Entrypoint: []string{"/manager"}},
			layers: [][]entry{trust, {program("", "reins-slack")}, {program("", "manager")}},
		}, nil
	}

	shell, err := busybox()
	if err != nil {
		return recipe{}, err
	}
	switch image {
	case "toolbox":
		return recipe{
			config: v1.Config{User: nonRoot, Cmd: []string{"sh"}, Env: []string{"PATH=/reins/bin:/bin:/usr/bin"}},
			layers: [][]entry{shell, trust, {program("reins/bin", "reins-step")}, {program("reins/bin", "reins-git")}, {program("reins/bin", "reins-tool")}},
		}, nil
	case "busybox":
		return recipe{config: v1.Config{Cmd: []string{"sh"}, Env: []string{"PATH=/bin:/usr/bin"}}, layers: [][]entry{shell}}, nil
	case "pause":
		return recipe{config: v1.Config{Entrypoint: []string{"/bin/sleep", "2147483647"}}, layers: [][]entry{shell}}, nil
	}
	return recipe{}, fmt.Errorf("no image is named %q", image)
}

// busybox lays out the host's busybox with a link for each applet.
func busybox() ([]entry, error) {
	source, err := exec.LookPath("busybox")
	if err != nil {
		return nil, err
	}
	binary, err := elf.Open(source)
	if err != nil {
		return nil, err
	}
	defer binary.Close()
	if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return nil, fmt.Errorf("%s needs shared libraries: install busybox-static", source)
	}
	applets, err := exec.Command(source, "--list").Output()
	if err != nil {
		return nil, fmt.Errorf("listing busybox's applets: %w", err)
	}
	entries := []entry{
		{path: "tmp", mode: 0o1777},
		{path: "etc", mode: 0o755},
		{path: "bin/busybox", source: source, mode: 0o755},
		{path: "usr/bin/env", link: "../../bin/busybox", mode: 0o777},
	}
	for applet := range strings.FieldsSeq(string(applets)) {
		if applet != "busybox" {
			entries = append(entries, entry{path: "bin/" + applet, link: "busybox", mode: 0o777})
		}
	}
	return entries, nil
}

func (r recipe) build() (v1.Image, error) {
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: runtime.GOARCH, Config: r.config, RootFS: v1.RootFS{Type: "layers"},
	})
	if err != nil {
		return nil, err
	}
	for _, entries := range r.layers {
		content, err := archive(entries)
		if err != nil {
			return nil, err
		}
		// The archive never leaves this machine, so compressing it would only cost time.
		if image, err = mutate.AppendLayers(image, static.NewLayer(content, types.DockerUncompressedLayer)); err != nil {
			return nil, err
		}
	}
	return image, nil
}

// archive records no times or owners, so the same content gives the same bytes.
func archive(entries []entry) ([]byte, error) {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for _, e := range entries {
		header := tar.Header{Name: e.path, Mode: e.mode, Linkname: e.link, Typeflag: tar.TypeDir}
		var content []byte
		switch {
		case e.link != "":
			header.Typeflag = tar.TypeSymlink
		case e.source != "":
			var err error
			if content, err = os.ReadFile(e.source); err != nil {
				return nil, err
			}
			header.Typeflag, header.Size = tar.TypeReg, int64(len(content))
		}
		if err := writer.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(content); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return buffer.Bytes(), err
}
