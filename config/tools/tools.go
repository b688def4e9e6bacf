// Package tools holds the manifests of the built-in Tools.
package tools

import "embed"

// Sets has a file SET.yaml for each set: its Tools, and any identity that they run as. None names a namespace.
//
//go:embed *.yaml
var Sets embed.FS
