package sandbox

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

var (
	defaultLimits   = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1"), corev1.ResourceMemory: resource.MustParse("256Mi")}
	defaultRequests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("16Mi")}
)

// resourcesOf puts a Tool's resources over the install's and the defaults, so that a step is never unlimited, and fits
// them to the LimitRanges. Only a request that the Tool itself makes is never lowered: if a LimitRange does not allow
// it, the pod is refused with that cause.
func resourcesOf(tool, install corev1.ResourceRequirements, ranges []corev1.LimitRange) corev1.ResourceRequirements {
	limits, requests := merged(defaultLimits, install.Limits, tool.Limits), merged(defaultRequests, install.Requests, tool.Requests)
	for kind := range defaultLimits {
		limit, request, needed := limits[kind], requests[kind], tool.Requests[kind]
		var least resource.Quantity
		ratio := math.Inf(1)
		for _, limitRange := range ranges {
			for _, item := range limitRange.Spec.Limits {
				if item.Type != corev1.LimitTypeContainer && item.Type != corev1.LimitTypePod {
					continue
				}
				least = larger(least, item.Min[kind])
				if most, bounded := item.Max[kind]; bounded {
					limit = smaller(limit, most)
				}
				if most, bounded := item.MaxLimitRequestRatio[kind]; bounded {
					ratio = min(ratio, most.AsApproximateFloat64())
				}
			}
		}
		limit = larger(larger(limit, least), needed)
		unit := map[corev1.ResourceName]resource.Scale{corev1.ResourceCPU: resource.Milli}[kind]
		share := resource.NewScaledQuantity(int64(math.Ceil(float64(limit.ScaledValue(unit))/ratio)), unit)
		limits[kind], requests[kind] = limit, smaller(larger(larger(request, least), *share), limit)
	}
	return corev1.ResourceRequirements{Limits: limits, Requests: requests}
}

func larger(a, b resource.Quantity) resource.Quantity {
	if a.Cmp(b) < 0 {
		return b
	}
	return a
}

func smaller(a, b resource.Quantity) resource.Quantity {
	if a.Cmp(b) > 0 {
		return b
	}
	return a
}
