package cli

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/config/shared"
	"reins.dev/reins/internal/manager/team"
	"reins.dev/reins/internal/people/view"
)

// forTeams returns what lets teams use some sets' objects in reins-shared. Each Role becomes a ClusterRole, which the
// manager binds in each team's namespace. A ClusterRole goes to all teams, without what would show them each other's pods.
func forTeams(set []client.Object) (objects []client.Object) {
	for _, object := range set {
		switch role := object.(type) {
		case *rbacv1.Role:
			objects = append(objects, role, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: team.Role(role.Name)}, Rules: role.Rules})
		case *rbacv1.ClusterRole:
			common := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: role.Name + "-shared"}}
			for _, rule := range role.Rules {
				rule.Resources = slices.DeleteFunc(slices.Clone(rule.Resources), func(name string) bool { return name == "pods" || name == "endpointslices" })
				if len(rule.Resources) > 0 {
					common.Rules = append(common.Rules, rule)
				}
			}
			objects = append(objects, common, &rbacv1.ClusterRoleBinding{
				ObjectMeta: metav1.ObjectMeta{Name: common.Name},
				RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: common.Name},
				Subjects:   []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: "system:serviceaccounts:" + reins.SharedNamespace}},
			})
		default:
			objects = append(objects, object)
		}
	}
	return objects
}

// sharedTrigger is the Trigger that routes alerts to teams, and gives the rest to an Agent.
func sharedTrigger(agent string) (*reins.Trigger, error) {
	objects, err := decodeManifests(shared.Trigger)
	if err != nil {
		return nil, err
	}
	trigger := objects[0].(*reins.Trigger)
	trigger.Spec.Task.Agent = agent
	return trigger, nil
}

// finishShared gives that Trigger a token unless it has one, and says what is left to do.
func (a *app) finishShared(ctx context.Context, trigger *reins.Trigger) error {
	ref := trigger.Spec.Alertmanager.TokenSecretRef
	token := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: trigger.Namespace, Name: ref.Name}, StringData: map[string]string{ref.Key: cryptorand.Text()}}
	if err := a.desk.Create(ctx, token); err == nil {
		a.reportChange(token, "created")
	} else if !apierrors.IsAlreadyExists(err) {
		return err
	}
	a.err.println("\nEnrol each team with:", view.Command("kubectl", "label", "namespace", "TEAM", reins.LabelAgent+"="+trigger.Spec.Task.Agent))
	a.err.println(fmt.Sprintf("Send all alerts to the path /alertmanager/%s/%s of the Service reins-receiver, with the bearer token that this prints:", trigger.Namespace, trigger.Name))
	a.err.println(fmt.Sprintf("  kubectl get secret %s -n %s -o go-template='{{.data.%s | base64decode}}'", ref.Name, trigger.Namespace, ref.Key))
	return nil
}
