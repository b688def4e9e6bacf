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
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/config/tools"
)

const apiKeyField = "apiKey"

type initFlags struct {
	model               modelFlags
	agent, instructions string
	sets                []string
	dryRun              bool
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

Run it again to add a set or change the model. It changes only what the flags name, and never replaces a Tool.`,
		Example: `  printenv OPENAI_API_KEY | kubectl reins init -n shop --model MODEL --api-key-file -
  kubectl reins init -n shop --tools change`,
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.online(func(ctx context.Context, _ []string) error { return a.setUp(ctx, &flags) }),
	}
	flags.model.add(cmd, "the model's name (default: none, so that only pinned plans run)")
	cmd.Flags().StringVar(&flags.agent, "agent", "default", "the Agent's name")
	cmd.Flags().StringVar(&flags.instructions, "instructions", "", "a file of instructions for the model")
	cmd.Flags().StringSliceVar(&flags.sets, "tools", nil, "sets of Tools to install and allow: "+strings.Join(toolSets(), ", ")+" (default for a new Agent: read)")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "print the manifests, without the key, and change nothing")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("tools", cobra.FixedCompletions(toolSets(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (a *app) setUp(ctx context.Context, flags *initFlags) error {
	agent := &reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: flags.agent}}
	if !flags.dryRun {
		if err := a.desk.Get(ctx, a.key(flags.agent), agent); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	if flags.sets == nil && agent.UID == "" {
		flags.sets = []string{"read"}
	}
	objects, err := loadSets(flags.sets)
	if err != nil {
		return err
	}
	key, keyErr := a.readText(flags.model.keyFile)
	instructions, err := a.readText(flags.instructions)
	if err := errors.Join(keyErr, err, configure(agent, &flags.model, objects)); err != nil {
		return err
	}
	agent.Spec.Instructions = cmp.Or(instructions, agent.Spec.Instructions)
	for _, object := range objects {
		if role, ok := object.(*rbacv1.ClusterRole); ok {
			objects = append(objects, tools.Binding(role.Name, a.namespace))
		} else {
			object.SetNamespace(a.namespace)
		}
	}
	if flags.dryRun {
		return a.printManifests(append(objects, agent))
	}
	if err := a.install(ctx, objects, agent, key); err != nil {
		return err
	}
	if agent.Spec.Model == nil {
		a.err.println("\nThe Agent has no model, so it runs only pinned plans. To give it one, run init again with --model.")
	}
	a.err.println("\nCheck it with:", a.hint(a.namespace, "doctor"))
	return nil
}

func loadSets(names []string) (objects []client.Object, err error) {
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
	return objects, nil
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
		if model = flags.over(reins.Model{}); model.Name == "" {
			return errors.New("a new provider or address replaces the whole model: give --model too, and --api-key-file if it needs a key")
		}
	}
	if flags.keyFile != "" {
		model.APIKeySecretRef = &reins.SecretKeyRef{Name: agent.Name + "-model", Key: apiKeyField}
	}
	agent.Spec.Model = model
	return nil
}

// install creates what is missing, stores the key, and saves the Agent.
func (a *app) install(ctx context.Context, objects []client.Object, agent *reins.Agent, key string) error {
	report := func(object client.Object, outcome string) {
		a.out.printText(fmt.Sprintf("%s/%s %s", strings.ToLower(manifest(object).GetObjectKind().GroupVersionKind().Kind), object.GetName(), outcome))
	}
	// Someone who may not read the namespace may still be its administrator.
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: a.namespace}}
	if apierrors.IsNotFound(a.desk.Get(ctx, client.ObjectKeyFromObject(namespace), namespace)) {
		objects = append([]client.Object{namespace}, objects...)
	}
	for _, object := range objects {
		switch err := a.desk.Create(ctx, object); {
		case apierrors.IsAlreadyExists(err):
			report(object, "kept as it is")
		case err != nil:
			return err
		default:
			report(object, "created")
		}
	}

	save, outcome := func(dryRun []string) error { return a.desk.Update(ctx, agent, &client.UpdateOptions{DryRun: dryRun}) }, "configured"
	if agent.UID == "" {
		save, outcome = func(dryRun []string) error {
			return a.desk.Create(ctx, agent.DeepCopy(), &client.CreateOptions{DryRun: dryRun})
		}, "created"
	}
	if key != "" {
		// If the Agent is going to be refused, its old model must not be left with the new key.
		if err := save([]string{metav1.DryRunAll}); err != nil {
			return err
		}
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: agent.Spec.Model.APIKeySecretRef.Name}}
		result, err := controllerutil.CreateOrUpdate(ctx, a.desk, secret, func() error {
			secret.StringData = map[string]string{apiKeyField: key}
			return nil
		})
		if err != nil {
			return err
		}
		report(secret, string(result))
	}
	if err := save(nil); err != nil {
		return err
	}
	report(agent, outcome)
	return nil
}
