package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/text"
)

func (a *app) memoryCommand() *cobra.Command {
	var all bool
	forget := &cobra.Command{
		Use: "clear (NAME... | --all)", Short: "Forget past incidents, given their names or those of their tasks",
		RunE: a.online(func(ctx context.Context, names []string) error {
			if all == (len(names) > 0) {
				return errors.New("give either the names of the incidents to forget, or --all")
			}
			return a.forget(ctx, names)
		}),
	}
	forget.Flags().BoolVar(&all, "all", false, "forget every incident of the namespace")
	list := &cobra.Command{Use: "list", Short: "List the past incidents, newest first", Args: takes(0, 0), RunE: a.online(a.listMemories)}
	cmd := &cobra.Command{Use: "memory", Short: "List or clear the past incidents that this namespace remembers", Args: cobra.NoArgs, RunE: list.RunE}
	cmd.AddCommand(list, forget)
	return cmd
}

func (a *app) memories(ctx context.Context) ([]reins.Memory, error) {
	var list reins.MemoryList
	err := a.desk.List(ctx, &list, client.InNamespace(a.namespace))
	slices.SortStableFunc(list.Items, func(x, y reins.Memory) int { return y.Spec.Time.Compare(x.Spec.Time.Time) })
	return list.Items, err
}

func (a *app) listMemories(ctx context.Context, _ []string) error {
	memories, err := a.memories(ctx)
	if err != nil {
		return err
	}
	if len(memories) == 0 {
		a.err.println("Namespace", view.Line(a.namespace), "remembers no incident.")
		return nil
	}
	table := [][]string{{"NAME", "INCIDENT", "AGE", "ALERT", "VERDICT", "ANSWER"}}
	for _, memory := range memories {
		spec := memory.Spec
		table = append(table, []string{
			memory.Name, view.Line(spec.Title), duration.HumanDuration(time.Since(spec.Time.Time)),
			cmp.Or(view.Line(string(cmp.Or(spec.Outcome, &reins.AlertOutcome{}).State)), "-"), cmp.Or(view.Line(string(spec.Verdict)), "-"),
			text.Clip(view.Line(spec.Answer), 120),
		})
	}
	a.out.lines(columns(table))
	return nil
}

// forget deletes the named Memories, or all if none is named. It deletes none if a name is wrong.
func (a *app) forget(ctx context.Context, names []string) error {
	memories, err := a.memories(ctx)
	if err != nil {
		return err
	}
	isCalled := func(memory reins.Memory, names ...string) bool {
		return slices.Contains(names, memory.Name) || slices.Contains(names, memory.Spec.Task)
	}
	for _, name := range names {
		if !slices.ContainsFunc(memories, func(memory reins.Memory) bool { return isCalled(memory, name) }) {
			return fmt.Errorf("namespace %s remembers no incident named %q", a.namespace, name)
		}
	}
	memories = slices.DeleteFunc(memories, func(memory reins.Memory) bool { return len(names) > 0 && !isCalled(memory, names...) })
	for _, memory := range memories {
		if err := a.desk.Delete(ctx, &memory); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	a.out.println("Forgot", view.Count(len(memories), "incident")+".")
	return nil
}
