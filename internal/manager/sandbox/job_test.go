package sandbox

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
)

func decode[T any](t *testing.T, source string) (value T) {
	t.Helper()
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(source), &value)).To(Succeed())
	return value
}

func TestResourcesAreFittedToLimitRanges(t *testing.T) {
	for _, tc := range []struct{ tool, install, limit, want string }{
		{`{}`, `{}`, `{}`, "10m-1 16Mi-256Mi"},
		{`{}`, `{}`, `{type: Container, min: {cpu: 50m, memory: 32Mi}}`, "50m-1 32Mi-256Mi"},
		{`{}`, `{}`, `{type: Container, maxLimitRequestRatio: {memory: 4, cpu: 3}}`, "334m-1 67108864-256Mi"},
		{`{}`, `{}`, `{type: Pod, max: {cpu: 500m}, min: {memory: 1Gi}}`, "10m-500m 1Gi-1Gi"},
		{`{}`, `{}`, `{type: PersistentVolumeClaim, max: {cpu: 1m}}`, "10m-1 16Mi-256Mi"},
		{`{requests: {cpu: 2}}`, `{}`, `{type: Container, max: {cpu: 500m}}`, "2-2 16Mi-256Mi"},
		{`{limits: {memory: 8Mi}}`, `{requests: {cpu: 100m}, limits: {memory: 1Gi}}`, `{}`, "100m-1 8Mi-8Mi"},
	} {
		ranges := []corev1.LimitRange{{Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{decode[corev1.LimitRangeItem](t, tc.limit)}}}}
		got := resourcesOf(decode[corev1.ResourceRequirements](t, tc.tool), decode[corev1.ResourceRequirements](t, tc.install), ranges)
		NewWithT(t).Expect(fmt.Sprintf("%s-%s %s-%s", got.Requests.Cpu(), got.Limits.Cpu(), got.Requests.Memory(), got.Limits.Memory())).To(Equal(tc.want), "%+v", tc)
	}
}

func TestAToolsSettingsGoOverTheInstallsAndNeverOverReinsOwn(t *testing.T) {
	g, site := NewWithT(t), Site{}
	g.Expect(site.Set(`{"labels": {"team": "sre", "sidecar.istio.io/inject": "true"}, "nodeSelector": {"pool": "tools", "os": "linux"},
		"imagePullSecrets": [{"name": "all"}], "tolerations": [{"key": "tools"}], "priorityClassName": "low"}`)).To(Succeed())
	g.Expect(site.Set(`{"lables": {}}`)).To(MatchError(ContainSubstring("lables")))
	tool := &registry.Tool{Spec: reins.ToolSpec{Sandbox: decode[reins.Sandbox](t,
		`{labels: {reins.dev/team: other}, nodeSelector: {pool: gpu}, imagePullSecrets: [{name: own}], serviceAccountName: reader}`)}}
	task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "t"}, Status: reins.AgentTaskStatus{Agent: &reins.AgentRef{Namespace: reins.SharedNamespace}}}

	job := ConstructJob("job", task, tool, site, time.Now())
	pod := job.Spec.Template
	g.Expect(pod.Labels).To(And(HaveKeyWithValue("team", "sre"), HaveKeyWithValue("sidecar.istio.io/inject", "true")))
	g.Expect(pod.Spec.NodeSelector).To(Equal(map[string]string{"pool": "gpu", "os": "linux"}))
	g.Expect([]any{len(pod.Spec.ImagePullSecrets), len(pod.Spec.Tolerations), pod.Spec.PriorityClassName, pod.Spec.ServiceAccountName}).To(Equal([]any{2, 1, "low", "reader.shop"}))
	g.Expect(taskOf(job).String()).To(Equal("shop/t"))

	job.Namespace = "intruder"
	g.Expect(taskOf(job).String()).To(Equal("intruder/t"), "the label counts only in reins-shared")
}
