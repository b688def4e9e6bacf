package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"reins.dev/reins/internal/people/web"
)

func (a *app) uiCommand() *cobra.Command {
	var (
		options    web.Options
		everywhere bool
	)
	cmd := &cobra.Command{
		Use:   "ui [TASK]",
		Short: "Serve a live page of tasks on this machine",
		Long: `Serve a live page of tasks on this machine, and print its address.

The page acts with your credentials. It listens on loopback only, and the address holds a secret: do not share it.`,
		Args: takes(0, 1), ValidArgsFunction: a.complete(a.taskNames("")),
		RunE: a.online(func(ctx context.Context, args []string) error {
			config, err := a.flags.ToRawKubeConfigLoader().RawConfig()
			if err != nil {
				return err
			}
			options.Cluster = cmp.Or(*a.flags.Context, config.CurrentContext)
			if !everywhere {
				options.Namespace = a.namespace
			}
			server, err := web.Listen(ctx, a.desk, options)
			if err != nil {
				return err
			}
			address := server.URL()
			if len(args) > 0 {
				address += "tasks/" + a.namespace + "/" + args[0]
			}
			a.out.printText(address)
			a.err.println(a.err.paint(faint, "Open this address in a browser. End with Ctrl-C."))
			return server.Serve(ctx)
		}),
	}
	cmd.Flags().IntVar(&options.Port, "port", 0, "the port on 127.0.0.1 (default: any that is free)")
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "show every namespace")
	return cmd
}
