package trust

import (
	"cmp"
	"context"
	"fmt"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"reins.dev/reins/internal/text"
)

// The policy that keeps the CRDs from being deleted, and its copy.
const keepPolicy, lastingCopy = "reins-keep", "reins-keep-after-uninstall"

// Keeper copies that policy under a name that no manifest has, so that it outlasts kubectl delete -f install.yaml.
func Keeper(c client.Client, live client.Reader) func(context.Context) error {
	return func(ctx context.Context) error {
		// The policy may be applied after the manager has started.
		_ = wait.PollUntilContextCancel(ctx, 10*time.Second, true, func(ctx context.Context) (bool, error) {
			err := copyKeepPolicy(ctx, c, live)
			if err != nil {
				log.FromContext(ctx).Info("The CRDs are not yet protected beyond an uninstall", "cause", err.Error())
			}
			return err == nil, nil
		})
		return nil
	}
}

func copyKeepPolicy(ctx context.Context, c client.Client, live client.Reader) error {
	var policy admissionv1.ValidatingAdmissionPolicy
	if err := live.Get(ctx, client.ObjectKey{Name: keepPolicy}, &policy); err != nil {
		return err
	}
	// Only an apply lets RBAC limit a creation to one name.
	apply := func(kind, spec string) error {
		copied := &unstructured.Unstructured{}
		err := copied.UnmarshalJSON(fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,"metadata":{"name":%q},"spec":%s}`, admissionv1.SchemeGroupVersion.String(), kind, lastingCopy, spec))
		return cmp.Or(err, c.Apply(ctx, client.ApplyConfigurationFromUnstructured(copied), client.FieldOwner("reins-manager"), client.ForceOwnership))
	}
	return cmp.Or(apply("ValidatingAdmissionPolicy", text.JSON(policy.Spec)),
		apply("ValidatingAdmissionPolicyBinding", text.JSON(admissionv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: lastingCopy, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
		})))
}
