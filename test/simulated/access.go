package simulated

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/trust"
	"reins.dev/reins/test/harness"
)

// Secure installs the admission policies and the roles, and waits until a new Approval would be honoured.
// It returns the Cluster as the manager's account sees it, which is the one to start a manager on.
func (c *Cluster) Secure(ctx context.Context) (*Cluster, error) {
	for _, folder := range []string{"policy", "roles"} {
		files, _ := filepath.Glob(harness.Path("config", folder, "*.yaml"))
		for _, file := range files {
			manifests, err := os.ReadFile(file) //nolint:gosec // Our own files.
			if err == nil {
				err = c.ApplyYAML(ctx, "", string(manifests))
			}
			if err != nil {
				return nil, err
			}
		}
	}
	manager, err := c.As("system:serviceaccount:"+harness.SystemNamespace+":"+harness.ManagerName, "system:masters")
	if err != nil {
		return nil, err
	}
	var refusal string
	if err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		approval := &reins.Approval{ObjectMeta: metav1.ObjectMeta{Namespace: "default", CreationTimestamp: metav1.Now().Rfc3339Copy()}}
		refusal, err = trust.NewGuard(manager, manager).Vouch(ctx, approval)
		return refusal == "" && err == nil, nil
	}); err != nil {
		return nil, fmt.Errorf("%s: %w", refusal, err)
	}
	return &Cluster{Cluster: manager, Nodes: c.Nodes}, nil
}

// Grant gives a user some of Reins' roles, such as approver, in a namespace or else in all.
func (c *Cluster) Grant(ctx context.Context, namespace, user string, roles ...string) error {
	kind := "RoleBinding"
	if namespace == "" {
		kind = "ClusterRoleBinding"
	}
	for _, role := range roles {
		if err := c.ApplyYAML(ctx, namespace, fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: %s-%s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reins-%[3]s}, subjects: [{kind: User, name: %[2]s}]}`, kind, user, role)); err != nil {
			return err
		}
	}
	return nil
}
