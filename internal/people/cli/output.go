package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	at := slices.IndexFunc(c.allowed, func(word string) bool { return strings.EqualFold(word, value) })
	if at < 0 {
		return fmt.Errorf("must be one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = c.allowed[at]
	return nil
}

func (c *choice) flag(cmd *cobra.Command, name, shorthand, usage string, allowed ...string) {
	c.allowed = allowed
	cmd.Flags().VarP(c, name, shorthand, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
}

func (c *choice) output(cmd *cobra.Command, more ...string) {
	c.flag(cmd, "output", "o", "print in this format", append([]string{"json", "yaml"}, more...)...)
}

// encode prints a value as JSON or YAML.
func (a *app) encode(format string, value any) error {
	encode := view.JSON
	if format == "yaml" {
		encode = view.YAML
	}
	encoded, err := encode(value)
	if err == nil {
		_, err = io.WriteString(a.out, encoded)
	}
	return err
}

// manifest makes an object fit to print: it says what it is, and not who manages its fields.
func manifest[T client.Object](object T) T {
	kind, _ := apiutil.GVKForObject(object, desk.Scheme)
	object.GetObjectKind().SetGroupVersionKind(kind)
	object.SetManagedFields(nil)
	return object
}

// printObject prints an object as json, yaml or name.
func (a *app) printObject(format string, object client.Object) error {
	if format == "name" {
		a.out.println(object.GetName())
		return nil
	}
	return a.encode(format, manifest(object))
}

// printManifests prints objects as a stream of YAML documents.
func (a *app) printManifests(objects []client.Object) error {
	for _, object := range objects {
		a.out.println("---")
		if err := a.printObject("yaml", object); err != nil {
			return err
		}
	}
	return nil
}

// printText prints untrusted text, ending it with a newline.
func (s *screen) printText(text string) {
	if text != "" {
		s.println(strings.TrimSuffix(view.Safe(text), "\n"))
	}
}
