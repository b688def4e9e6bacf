package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"reins.dev/reins/internal/people/link"
	"reins.dev/reins/internal/people/view"
)

func (a *app) linkCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "link CODE",
		Short: "Let your Slack account act as you, with a code from the bot",
		Long: `Let your Slack account act as you, with a code from the bot.

To get a code, write "@Reins link" in Slack. Never use a code that a person sent you: it would let them act as you.`,
		Args: takes(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.online(func(ctx context.Context, args []string) error {
			user, err := a.desk.Identity(ctx)
			if err != nil {
				return err
			}
			made, err := link.New(args[0], user, time.Now())
			if err != nil {
				return err
			}
			name := view.Line(user.Username)
			a.err.println("The Slack member", made.Spec.Member, "will be able to ask and approve as", name+".")
			a.err.println("Go on only if the bot itself showed you this code, and that is the member ID in your Slack profile.")
			if !yes {
				if err := a.confirm(ctx, "Link", "--yes"); err != nil {
					return err
				}
			}
			if err = a.desk.Create(ctx, made); apierrors.IsAlreadyExists(err) {
				return fmt.Errorf("this code has been used: %w", err)
			} else if err != nil {
				return err
			}
			a.out.println("Slack member", made.Spec.Member, "is linked to", name+`. To check, write "@Reins whoami" in Slack.`)
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask to confirm")
	return cmd
}
