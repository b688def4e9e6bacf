package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"reins.dev/reins/internal/people/view"
)

// ownVersion is what the Go toolchain took from Git: the tag of a release, or else a version that ends in the commit.
func ownVersion() string {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(cmp.Or(info, &debug.BuildInfo{}).Main.Version, "(devel)")
}

type versions struct {
	Plugin     string           `json:"plugin"`
	Kubernetes string           `json:"kubernetes,omitempty"`
	Managers   []managerVersion `json:"managers,omitempty"`
}

type managerVersion struct {
	Name  string `json:"name"`
	Image string `json:"image"`
}

func (a *app) versionCommand() *cobra.Command {
	var (
		clientOnly bool
		format     choice
	)
	cmd := &cobra.Command{
		Use: "version", Short: "Print the versions of the plugin, the manager and Kubernetes",
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			found := versions{Plugin: ownVersion()}
			if !clientOnly {
				err = a.readVersions(cmd.Context(), &found)
			}
			if format.value != "" {
				return cmp.Or(a.encode(format.value, found), err)
			}
			rows := [][]string{{"Plugin:", found.Plugin}}
			for _, manager := range found.Managers {
				rows = append(rows, []string{"Manager:", view.Line(fmt.Sprintf("%s (%s)", manager.Image, manager.Name))})
			}
			if found.Kubernetes != "" {
				rows = append(rows, []string{"Kubernetes:", view.Line(found.Kubernetes)})
			}
			for _, line := range columns(rows) {
				a.out.println(line)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&clientOnly, "client", false, "print only the plugin's version, without asking the cluster")
	format.output(cmd)
	return cmd
}

func (a *app) readVersions(ctx context.Context, found *versions) error {
	discovery, err := a.flags.ToDiscoveryClient()
	if err = cmp.Or(err, a.connect()); err != nil {
		return err
	}
	server, err := discovery.ServerVersion()
	if err != nil {
		return err
	}
	found.Kubernetes = server.GitVersion
	managers, err := a.managers(ctx)
	switch {
	case apierrors.IsForbidden(err):
		a.err.println("The manager's version is not shown, because you may not list the cluster's Deployments.")
		return nil
	case err == nil && len(managers) == 0:
		a.err.println("This cluster has no manager.")
	}
	for _, manager := range managers {
		found.Managers = append(found.Managers, managerVersion{manager.Namespace + "/" + manager.Name, manager.Spec.Template.Spec.Containers[0].Image})
	}
	return err
}

func (a *app) managers(ctx context.Context) ([]appsv1.Deployment, error) {
	var list appsv1.DeploymentList
	err := a.desk.List(ctx, &list, client.MatchingLabels{"app.kubernetes.io/name": "reins"})
	return list.Items, err
}
