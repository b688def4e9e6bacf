package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
)

// candidates lists the words that may follow the arguments so far.
type candidates func(ctx context.Context, args []string) ([]string, error)

// complete completes each argument from its own candidates.
func (a *app) complete(positions ...candidates) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(positions) || a.connect() != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		// A shell has nowhere to show an error.
		words, _ := positions[len(args)](cmd.Context(), args)
		return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, prefix) }),
			cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) completeFlag(cmd *cobra.Command, flag string, from candidates) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, func(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		return a.complete(from)(cmd, nil, prefix)
	}))
}

func (a *app) taskNames(phase reins.Phase) candidates {
	return func(ctx context.Context, _ []string) (names []string, err error) {
		selection := desk.Selection{Namespace: a.namespace}
		if phase != "" {
			selection.Fields = "status.phase=" + string(phase)
		}
		rows, err := a.desk.Rows(ctx, selection)
		for _, row := range rows {
			names = append(names, row.Name)
		}
		return names, err
	}
}

func (a *app) stepIDs(onlyWaiting bool) candidates {
	return func(ctx context.Context, args []string) (ids []string, err error) {
		task, err := a.desk.Task(ctx, a.key(args[0]))
		for i := range task.Status.Steps {
			if step := &task.Status.Steps[i]; !onlyWaiting || step.NeedsPerson() {
				ids = append(ids, step.ID)
			}
		}
		return ids, err
	}
}

func (a *app) namesOf(kind string) candidates {
	return func(ctx context.Context, _ []string) ([]string, error) {
		return a.names(ctx, reins.GroupVersion.WithKind(kind+"List"))
	}
}

func (a *app) namespaceNames(ctx context.Context, _ []string) ([]string, error) {
	return a.names(ctx, corev1.SchemeGroupVersion.WithKind("NamespaceList"))
}

func (a *app) names(ctx context.Context, kind schema.GroupVersionKind) (names []string, err error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind)
	err = a.desk.List(ctx, list, client.InNamespace(a.namespace))
	for i := range list.Items {
		names = append(names, list.Items[i].Name)
	}
	return names, err
}
