// Package workload tells from a pod, or from its name alone, which workload it belongs to.
package workload

import (
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A workload is written as the pattern of its pods' names, such as web-HASH-* or db-N. That can be had from a name
// alone, so it stays the same when the pod is gone, and it tells a Deployment from a StatefulSet of the same name.
const (
	hashMark    = "-HASH"
	runMark     = "-TIME"
	ordinalMark = "-N"
	randomMark  = "-*"

	// Kubernetes cuts a generated name to this length, and ends it with randomLength characters.
	generatedLength = 63
	randomLength    = 5
)

var (
	// Generated names have no vowels, and none of the digits that look like them.
	randomSuffix = regexp.MustCompile(`[bcdfghjklmnpqrstvwxz2456789]{5}$`)
	lastWord     = regexp.MustCompile(`^(.+)-[a-z0-9]{5}$`)
	// A template's hash is spelled with ten characters. Some controllers use hexadecimal, which mixes letters and digits.
	templateHash = regexp.MustCompile(`^(.+)-(?:[bcdf4-9]{6,10}|[0-9a-f]{2,7}(?:[0-9][a-f]|[a-f][0-9])[0-9a-f]{1,7})$`)
	cutHash      = regexp.MustCompile(`-[bcdf4-9]{0,10}$`)
	// A CronJob names each Job by its time in minutes since 1970. A date such as 20260301 is too small to be one.
	cronRun = regexp.MustCompile(`^(.+)-(?:2[5-9]|3[0-9])[0-9]{6}$`)
	ordinal = regexp.MustCompile(`^(.+)-[0-9]{1,4}$`)
)

// OfController gives one name to all the Jobs of a CronJob, and to all the ReplicaSets of a Deployment.
func OfController(name string) string {
	if match := cronRun.FindStringSubmatch(name); match != nil {
		return match[1] + runMark
	}
	if match := templateHash.FindStringSubmatch(name); match != nil {
		return match[1] + hashMark
	}
	return name
}

// OfName infers a pod's workload from the way that Kubernetes names pods.
func OfName(pod string) string {
	random := randomSuffix.MatchString(pod)
	if match := lastWord.FindStringSubmatch(pod); match != nil {
		if workload := OfController(match[1]); random || workload != match[1] {
			return workload + randomMark
		}
	}
	if random && len(pod) == generatedLength {
		return cutHash.ReplaceAllString(pod[:len(pod)-randomLength], hashMark) + randomMark
	}
	if match := ordinal.FindStringSubmatch(pod); match != nil {
		return match[1] + ordinalMark
	}
	return pod
}

// OfPod is the workload of a pod that exists. For Kubernetes' own controllers it agrees with OfName.
func OfPod(pod metav1.Object) string {
	owner := metav1.GetControllerOf(pod)
	// A node owns all of its static pods, which have nothing else in common.
	if owner == nil || owner.Kind == "Node" {
		return pod.GetName()
	}
	if match := ordinal.FindStringSubmatch(pod.GetName()); match != nil && match[1] == owner.Name {
		return owner.Name + ordinalMark
	}
	if hash := pod.GetLabels()["pod-template-hash"]; hash != "" && strings.HasSuffix(owner.Name, "-"+hash) {
		return strings.TrimSuffix(owner.Name, "-"+hash) + hashMark + randomMark
	}
	if owner.Kind == "ReplicaSet" || cronRun.MatchString(owner.Name) {
		return OfController(owner.Name) + randomMark
	}
	return owner.Name + randomMark
}

// Owner returns the name of the workload behind a generated pod name, and whether that is a Deployment. The name is
// empty for a pod that keeps its name when it is replaced, and for any other text.
func Owner(pod string) (name string, isDeployment bool) {
	name, generated := strings.CutSuffix(OfName(pod), randomMark)
	if !generated {
		return "", false
	}
	return strings.CutSuffix(strings.TrimSuffix(name, runMark), hashMark)
}
