package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/replay"
)

func (a *app) export(ctx context.Context, task *reins.AgentTask) (*replay.Record, error) {
	return replay.Export(ctx, a.desk, a.desk.Contents(ctx, task), manifest(task))
}

func (a *app) exportCommand() *cobra.Command {
	var format choice
	cmd := &cobra.Command{
		Use:   "export TASK",
		Short: "Print a task's whole record: prompts, replies, output, approvals and tokens",
		Args:  takes(1, 1), ValidArgsFunction: a.complete(a.taskNames("")),
		RunE: a.onTask(func(ctx context.Context, task *reins.AgentTask, _ []string) error {
			record, err := a.export(ctx, task)
			if err != nil {
				return err
			}
			return a.encode(cmp.Or(format.value, "json"), record)
		}),
	}
	format.output(cmd)
	return cmd
}
