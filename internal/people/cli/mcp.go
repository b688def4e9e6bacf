package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/toolbox/mcp"
)

// listTimeout allows for a command that must first download its server.
const listTimeout = 2 * time.Minute

func (a *app) importCommand() *cobra.Command {
	var (
		options                mcp.Options
		risk, network          choice
		tokenFile, tokenSecret string
	)
	cmd := &cobra.Command{
		Use:   "import-mcp (--url URL | -- COMMAND...)",
		Short: "Print a Tool for each tool of an MCP server",
		Long: `Print a Tool for each tool of an MCP server.

The server is asked from this machine: a COMMAND runs here, as you, outside any sandbox. Steps will run it in --image.
Read the descriptions before you apply them, since the model will. Nothing is changed in the cluster.`,
		Example: `  kubectl reins tool import-mcp --url https://mcp.example/mcp --prefix wiki > wiki.yaml
  kubectl reins tool import-mcp --image example/server:1 -- server --stdio`,
		RunE: func(cmd *cobra.Command, command []string) error {
			if (options.MCP.URL == "") == (len(command) == 0) {
				return fmt.Errorf("usage: %s", cmd.UseLine())
			}
			options.MCP.Command, options.Risk, options.Sandbox.Network = command, reins.Risk(risk.value), reins.Network(network.value)
			token, err := a.readText(tokenFile)
			if err = errors.Join(err, useToken(&options, tokenSecret)); err != nil {
				return err
			}
			return a.importTools(cmd.Context(), mcp.Server{URL: options.MCP.URL, Command: command, Token: token}, options)
		},
	}
	cmd.Flags().StringVar(&options.MCP.URL, "url", "", "a server that speaks streamable HTTP")
	cmd.Flags().StringVar(&options.Prefix, "prefix", "mcp", "what each Tool's name begins with")
	cmd.Flags().StringVar(&options.Sandbox.Image, "image", "", "the image that holds the COMMAND")
	cmd.Flags().StringVar(&tokenFile, "token-file", "", `a file with a bearer token for asking the URL now, or "-" for stdin`)
	cmd.Flags().StringVar(&tokenSecret, "token-secret", "", "NAME/KEY of the Secret with the bearer token for steps")
	risk.flag(cmd, "risk", "", "the risk of every Tool (default High, so each call needs approval)", "Low", "Medium", "High")
	network.flag(cmd, "network", "", "the network of a COMMAND in its step (default None)", "None", "Open")
	return cmd
}

func useToken(options *mcp.Options, secret string) error {
	if secret == "" {
		return nil
	}
	name, key, _ := strings.Cut(secret, "/")
	if name == "" || key == "" {
		return fmt.Errorf("write --token-secret as NAME/KEY, not %q", secret)
	}
	options.MCP.TokenEnv = "MCP_TOKEN"
	options.Sandbox.Env = []corev1.EnvVar{{Name: options.MCP.TokenEnv, ValueFrom: &corev1.EnvVarSource{
		SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Key: key},
	}}}
	return nil
}

func (a *app) importTools(ctx context.Context, server mcp.Server, options mcp.Options) error {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	offered, err := server.List(ctx)
	if err != nil {
		return err
	}
	tools, err := mcp.Manifests(offered, options)
	if err != nil {
		return err
	}
	var objects []client.Object
	var names []string
	for i := range tools {
		objects, names = append(objects, &tools[i]), append(names, tools[i].Name)
	}
	if err := a.printManifests(objects); err != nil {
		return err
	}
	a.err.printText(fmt.Sprintf("%s. To allow them, add to an Agent's tools: %s", view.Count(len(tools), "Tool"), strings.Join(names, ", ")))
	return nil
}
