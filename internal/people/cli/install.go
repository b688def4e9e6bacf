package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/builtin"
	"reins.dev/reins/internal/people/desk"
)

func kindAndName(object client.Object) string {
	kind, _ := apiutil.GVKForObject(object, desk.Scheme)
	return strings.ToLower(kind.Kind) + "/" + object.GetName()
}

// toCreate returns the objects that a setup creates unless they exist, beginning with a namespace that is missing.
func (a *app) toCreate(ctx context.Context, s setup) []client.Object {
	objects := slices.DeleteFunc(slices.Clone(s.objects), func(object client.Object) bool {
		return slices.ContainsFunc(s.renewed, func(renewed client.Object) bool { return kindAndName(renewed) == kindAndName(object) })
	})
	// Someone who may not read the namespace may still be its administrator.
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: a.namespace}}
	if a.namespace == reins.SharedNamespace {
		namespace.Labels = map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}
	}
	if s.agent != nil && apierrors.IsNotFound(a.desk.Get(ctx, client.ObjectKeyFromObject(namespace), namespace)) {
		return append([]client.Object{namespace}, objects...)
	}
	return objects
}

// printSetup prints what install would leave, so that applying it has the same effect.
func (a *app) printSetup(ctx context.Context, s setup) error {
	objects := a.toCreate(ctx, s)
	for i, object := range objects {
		stored, err := a.stored(ctx, object)
		if apierrors.IsForbidden(err) {
			a.err.printText(fmt.Sprintf("You may not read %s, so it is printed as a new one.", kindAndName(object)))
		} else if err != nil {
			return err
		}
		objects[i] = cmp.Or(stored, object)
	}
	objects = append(objects, s.renewed...)
	if s.agent != nil {
		objects = append(objects, s.agent)
	}
	return a.printForGit(objects)
}

// printForGit prints objects without what a cluster adds to them.
func (a *app) printForGit(objects []client.Object) error {
	for i, object := range objects {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(manifest(object))
		if err != nil {
			return err
		}
		delete(fields, "status")
		for _, name := range []string{"uid", "resourceVersion", "generation", "creationTimestamp"} {
			unstructured.RemoveNestedField(fields, "metadata", name)
		}
		unstructured.RemoveNestedField(fields, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
		objects[i] = &unstructured.Unstructured{Object: fields}
	}
	return a.printManifests(objects)
}

// install creates what is missing, renews what is outdated, and saves the Agent.
func (a *app) install(ctx context.Context, s setup) error {
	for _, object := range a.toCreate(ctx, s) {
		switch err := a.desk.Create(ctx, object, client.FieldOwner(builtin.FieldManager)); {
		case apierrors.IsAlreadyExists(err):
			a.reportChange(object, "kept as it is")
		case err != nil:
			return err
		default:
			a.reportChange(object, "created")
		}
	}
	for _, object := range s.renewed {
		if err := a.update(ctx, object, client.FieldOwner(builtin.FieldManager)); err != nil {
			return err
		}
		a.reportChange(object, "renewed")
	}
	if s.agent != nil {
		if err := a.saveAgent(ctx, s.agent, s.key); err != nil {
			return err
		}
	} else if len(s.renewed) == 0 {
		a.err.println("Nothing was renewed.")
	}
	if s.trigger != nil {
		if err := a.finishShared(ctx, s.trigger); err != nil {
			return err
		}
	}
	a.err.println("\nCheck it with:", a.hint(a.namespace, "doctor"))
	return nil
}

// update replaces an object. A change to its spec since it was read is a conflict, but the manager's writes to its status are not.
func (a *app) update(ctx context.Context, object client.Object, options ...client.UpdateOption) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		err := a.desk.Update(ctx, object.DeepCopyObject().(client.Object), options...)
		// Only a kind with a status counts its generations.
		if apierrors.IsConflict(err) && object.GetGeneration() > 0 {
			if stored, _ := a.stored(ctx, object); stored != nil && stored.GetGeneration() == object.GetGeneration() {
				object.SetResourceVersion(stored.GetResourceVersion())
			}
		}
		return err
	})
}

func (a *app) reportChange(object client.Object, outcome string) {
	a.out.printText(kindAndName(object) + " " + outcome)
}

// saveAgent stores the model's key, if there is a new one, and then the Agent.
func (a *app) saveAgent(ctx context.Context, agent *reins.Agent, key string) error {
	save, outcome := func(dryRun []string) error { return a.update(ctx, agent, &client.UpdateOptions{DryRun: dryRun}) }, "configured"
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
		a.reportChange(secret, string(result))
	}
	if err := save(nil); err != nil {
		return err
	}
	a.reportChange(agent, outcome)
	if agent.Spec.Model == nil {
		a.err.println("\nThe Agent has no model, so it runs only pinned plans. To give it one, run init again with --model.")
	}
	return nil
}
