package team

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
)

// Role names the ClusterRole that a Tool's account has in the namespace of each team, and its RoleBinding there.
func Role(account string) string { return account + "-team" }

// Accounts returns the accounts of the shared Tools that some Agents allow, of which each team gets its own.
func Accounts(agents map[string]*reins.Agent, tools []reins.Tool) (accounts []string) {
	for _, agent := range agents {
		for i := range tools {
			tool := &tools[i]
			allowed := agent != nil && slices.Contains(agent.Spec.Tools, tool.Name) && (agent.Spec.Mode != reins.ModeReadOnly || tool.Spec.Risk == reins.RiskLow)
			if sandbox := &tool.Spec.Sandbox; allowed && sandbox.ServiceAccountName != "" && !sandbox.SameAccountForTeams {
				accounts = append(accounts, sandbox.ServiceAccountName)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(accounts)))
}

// Identity returns a team's own copy of an account, and the binding that gives it rights in that namespace alone.
// The namespace owns the account, so it goes even if the manager is not running.
func Identity(account string, namespace *corev1.Namespace) (*corev1.ServiceAccount, *rbacv1.RoleBinding) {
	own := &corev1.ServiceAccount{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: reins.SharedNamespace, Name: reins.TeamAccount(account, namespace.Name), Labels: map[string]string{reins.LabelTeam: namespace.Name},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: namespace.Name, UID: namespace.UID}},
		},
		AutomountServiceAccountToken: new(false),
	}
	return own, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: Role(account), Labels: map[string]string{reins.LabelTeam: namespace.Name}},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: Role(account)},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: own.Namespace, Name: own.Name}},
	}
}
