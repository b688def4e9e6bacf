package supply

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// ChargeOf is what a Job and its pod count for in a ResourceQuota, at the least: admission may add to a pod.
// The init container asks for the same as the step's, so it adds nothing.
func ChargeOf(pod *corev1.PodSpec) corev1.ResourceList {
	one := *resource.NewQuantity(1, resource.DecimalSI)
	charge := corev1.ResourceList{corev1.ResourcePods: one, "count/pods": one, "count/jobs.batch": one}
	for name, amount := range pod.Containers[0].Resources.Requests {
		charge[name], charge["requests."+name] = amount, amount
	}
	for name, amount := range pod.Containers[0].Resources.Limits {
		charge["limits."+name] = amount
	}
	return charge
}

// shortage says which quota has no room for a charge, beside those that it does not show yet.
// Quotas with scopes are left to the API server.
func shortage(quotas []corev1.ResourceQuota, charge corev1.ResourceList, uncounted map[string]corev1.ResourceList) string {
	for i := range quotas {
		quota := &quotas[i]
		if len(quota.Spec.Scopes) > 0 || quota.Spec.ScopeSelector != nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(charge)) {
			hard, bounded := quota.Status.Hard[name]
			if !bounded {
				continue
			}
			requested, total := charge[name], quota.Status.Used[name].DeepCopy()
			total.Add(requested)
			for _, other := range uncounted {
				total.Add(other[name])
			}
			if !requested.IsZero() && total.Cmp(hard) > 0 {
				return fmt.Sprintf("exceeded quota: %s, requested: %s=%s, limited: %[2]s=%[4]s", quota.Name, name, &requested, &hard)
			}
		}
	}
	return ""
}
