package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/config/tools"
	"reins.dev/reins/internal/people/builtin"
)

const apiKeyField = "apiKey"

type initFlags struct {
	model                   modelFlags
	agent, instructions     string
	sets                    []string
	dryRun, upgrade, shared bool
	conflicts               choice
}

func toolSets() []string {
	names, _ := fs.Glob(tools.Sets, "*.yaml")
	for i := range names {
		names[i] = strings.TrimSuffix(names[i], ".yaml")
	}
	return names
}

func (a *app) initCommand() *cobra.Command {
	var flags initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Set up a namespace with an Agent and sets of Tools",
		Long: `Set up a namespace with an Agent and sets of Tools.

Run it again to add a set or change the model. It changes only what the flags name. It leaves the Tools and
roles that exist as they are, unless --upgrade is given: that renews the built-in ones, and keeps your edits to them.`,
		Example: `  printenv OPENAI_API_KEY | kubectl reins init -n shop --model MODEL --api-key-file -
  kubectl reins init -n shop --tools change
  kubectl reins init -n shop --upgrade
  kubectl reins init --shared --model MODEL --api-key-file key.txt --tools read,change`,
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.online(func(ctx context.Context, _ []string) error { return a.setUp(ctx, &flags) }),
	}
	flags.model.add(cmd, "the model's name (default: none, so that only pinned plans run)")
	cmd.Flags().StringVar(&flags.agent, "agent", "default", "the Agent's name")
	cmd.Flags().StringVar(&flags.instructions, "instructions", "", "a file of instructions for the model")
	cmd.Flags().StringSliceVar(&flags.sets, "tools", nil, "sets of Tools to install and allow: "+strings.Join(toolSets(), ", ")+" (default for a new Agent: read)")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "print the objects as this run would leave them, without the key, and change nothing")
	cmd.Flags().BoolVar(&flags.upgrade, "upgrade", false, "renew the built-in Tools and roles that the namespace has, or those of --tools")
	cmd.Flags().BoolVar(&flags.shared, "shared", false, "set up "+reins.SharedNamespace+", whose Agent serves every namespace with the label "+reins.LabelAgent)
	flags.conflicts.flag(cmd, "conflicts", "", "with --upgrade, what to do with a field of yours that has also changed in the new version (default: show it)", keepYours, takeNew)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("tools", cobra.FixedCompletions(toolSets(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

// setup is what one run of init leaves in a namespace.
type setup struct {
	// objects are created if they are missing, and renewed ones replace those that exist.
	objects, renewed []client.Object
	// agent is nil when the run only upgrades.
	agent *reins.Agent
	key   string
	// trigger is among the objects of a shared setup.
	trigger *reins.Trigger
}

func (a *app) setUp(ctx context.Context, flags *initFlags) error {
	if flags.conflicts.value != "" && !flags.upgrade {
		return errors.New("--conflicts goes with --upgrade")
	}
	if asked := *a.flags.Namespace; flags.shared && asked != "" && asked != reins.SharedNamespace {
		return fmt.Errorf("--shared always sets up %s; enrol %s afterwards with the label %s", reins.SharedNamespace, asked, reins.LabelAgent)
	}
	if flags.shared {
		a.namespace = reins.SharedNamespace
	}
	agent := &reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: flags.agent}}
	err := client.IgnoreNotFound(a.desk.Get(ctx, a.key(flags.agent), agent))
	// Manifests for Git can be written before there is a cluster, or before it has Reins.
	offline := err != nil && flags.dryRun && !flags.upgrade && !apierrors.IsForbidden(err) && !apierrors.IsUnauthorized(err)
	if err != nil && !offline {
		return err
	}
	if offline && !meta.IsNoMatchError(err) {
		a.err.printText(fmt.Sprintf("The cluster could not be read, so these manifests are for a namespace that has no Agent or Tools yet: %v", err))
	}
	s, err := a.planSetup(agent, flags)
	var blocked bool
	if err == nil && flags.upgrade {
		s.renewed, blocked, err = a.planUpgrade(ctx, flags)
	}
	switch {
	case err != nil:
	case offline:
		err = a.printForGit(append(s.objects, agent))
	case flags.dryRun:
		err = a.printSetup(ctx, s)
	default:
		err = a.install(ctx, s)
	}
	if err == nil && blocked {
		return exitFailed
	}
	return err
}

func (a *app) planSetup(agent *reins.Agent, flags *initFlags) (s setup, err error) {
	if flags.upgrade && flags.sets == nil && !flags.model.given() && flags.instructions == "" {
		return s, nil
	}
	sets := flags.sets
	if sets == nil && agent.UID == "" {
		sets = []string{"read"}
	}
	if s.objects, err = loadSets(sets, a.namespace); err != nil {
		return s, err
	}
	for _, object := range s.objects {
		builtin.Stamp(object, object, ownVersion())
	}
	if a.namespace == reins.SharedNamespace && agent.UID == "" {
		if s.trigger, err = sharedTrigger(agent.Name); err != nil {
			return s, err
		}
		s.objects = append(s.objects, s.trigger)
	}
	key, keyErr := a.readText(flags.model.keyFile)
	instructions, err := a.readText(flags.instructions)
	agent.Spec.Instructions = cmp.Or(instructions, agent.Spec.Instructions)
	s.agent, s.key = agent, key
	return s, errors.Join(keyErr, err, configure(agent, &flags.model, s.objects))
}

// loadSets returns the objects of built-in sets, as a namespace is to have them.
func loadSets(names []string, namespace string) (objects []client.Object, err error) {
	for _, name := range names {
		data, err := tools.Sets.ReadFile(strings.TrimSpace(name) + ".yaml")
		if err != nil {
			return nil, fmt.Errorf("there is no set of Tools named %q; there are %s", name, strings.Join(toolSets(), ", "))
		}
		set, err := decodeManifests(data)
		if err != nil {
			return nil, err
		}
		objects = append(objects, set...)
	}
	var bindings []client.Object
	for _, object := range objects {
		if role, ok := object.(*rbacv1.ClusterRole); ok {
			bindings = append(bindings, tools.Binding(role.Name, namespace))
		} else {
			object.SetNamespace(namespace)
		}
	}
	if namespace == reins.SharedNamespace {
		return forTeams(objects), nil
	}
	return append(objects, bindings...), nil
}

// configure allows an Agent the Tools among the objects, and sets on its model what the flags name.
func configure(agent *reins.Agent, flags *modelFlags, objects []client.Object) error {
	for _, object := range objects {
		if tool, ok := object.(*reins.Tool); ok && !slices.Contains(agent.Spec.Tools, tool.Name) {
			agent.Spec.Tools = append(agent.Spec.Tools, tool.Name)
		}
	}
	old := agent.Spec.Model
	if old == nil && flags.name == "" {
		if flags.given() {
			return errors.New("name the model with --model")
		}
		return nil
	}
	model := flags.over(*cmp.Or(old, &reins.Model{}))
	// The address and the credentials of one service must not carry over to another.
	if old != nil && (model.Provider != old.Provider || model.BaseURL != old.BaseURL) {
		model = flags.over(reins.Model{})
		if model.Name == "" {
			return errors.New("a new provider or address replaces the whole model: give --model too, and --api-key-file if it needs a key")
		}
	}
	if flags.keyFile != "" {
		model.APIKeySecretRef = &reins.SecretKeyRef{Name: agent.Name + "-model", Key: apiKeyField}
	}
	agent.Spec.Model = model
	return nil
}
