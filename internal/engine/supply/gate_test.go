package supply

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

func quotasOf(t *testing.T, source string) []corev1.ResourceQuota {
	t.Helper()
	quotas := make([]corev1.ResourceQuota, 1)
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{metadata: {name: q}, "+source+"}"), &quotas[0])).To(Succeed())
	return quotas
}

func chargeWith(memory string) corev1.ResourceList {
	return ChargeOf(&corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("16Mi")},
		Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memory)},
	}}}})
}

func TestShortage(t *testing.T) {
	// One more pod like this one is on its way.
	charge := chargeWith("64Mi")
	for quota, want := range map[string]string{
		`status: {hard: {pods: 3}, used: {pods: 1}}`:                               "",
		`status: {hard: {pods: 3}, used: {pods: 2}}`:                               "exceeded quota: q, requested: pods=1, limited: pods=3",
		`status: {hard: {count/jobs.batch: 1}}`:                                    "exceeded quota: q, requested: count/jobs.batch=1, limited: count/jobs.batch=1",
		`status: {hard: {limits.memory: 1Gi}, used: {limits.memory: 896Mi}}`:       "",
		`status: {hard: {limits.memory: 1Gi}, used: {limits.memory: 897Mi}}`:       "exceeded quota: q, requested: limits.memory=64Mi, limited: limits.memory=1Gi",
		`status: {hard: {cpu: 15m}}`:                                               "exceeded quota: q, requested: cpu=10m, limited: cpu=15m",
		`status: {hard: {requests.memory: 32Mi}}`:                                  "",
		`status: {hard: {secrets: 1, requests.storage: 0}, used: {secrets: 5}}`:    "",
		`spec: {hard: {pods: 0}}`:                                                  "",
		`spec: {scopes: [BestEffort]}, status: {hard: {pods: 0}, used: {pods: 0}}`: "",
	} {
		NewWithT(t).Expect(shortage(quotasOf(t, quota), charge, map[string]corev1.ResourceList{"other": charge})).To(Equal(want), quota)
	}
}

func TestTheGateReleasesWhatFitsInOrder(t *testing.T) {
	g := NewWithT(t)
	var quotas []corev1.ResourceQuota
	door, created := NewGate(func(string) []corev1.ResourceQuota { return quotas }), make(chan string, 9)
	var held []string
	enter := func(name, memory string) {
		job := PendingJob{Name: name, Template: memory, Charge: chargeWith(memory), Create: func() { created <- name }}
		through := door.Enter("ns", job, func(string) { held = append(held, name) })
		g.Expect(held).To(WithTransform(func(names []string) bool { return len(names) > 0 && names[len(names)-1] == name }, Equal(!through)))
	}
	used := func(memory string) {
		quotas = quotasOf(t, `status: {hard: {limits.memory: 100Mi}, used: {limits.memory: `+memory+`}}`)
		door.Review("ns")
	}
	key := func(name string) client.ObjectKey { return client.ObjectKey{Namespace: "ns", Name: name} }

	used("0")
	enter("first", "60Mi")
	enter("huge", "1Gi")
	for _, name := range []string{"dropped", "second", "third"} {
		enter(name, "60Mi")
	}
	g.Expect(held).To(Equal([]string{"huge", "dropped", "second", "third"}))
	withdrawn := door.Withdraw([]types.NamespacedName{key("first"), key("dropped")})
	g.Expect([]bool{withdrawn[key("first")], withdrawn[key("dropped")], withdrawn[key("second")]}).To(Equal([]bool{false, true, false}))

	used("60Mi")
	door.Forget(key("first"))
	g.Expect(door.lines["ns"].held).To(HaveLen(3))
	used("0")
	g.Expect(<-created).To(Equal("second"))
	g.Expect(door.lines["ns"].held).To(HaveLen(2))

	quotas = nil
	door.Review("ns")
	g.Expect([]string{<-created, <-created}).To(ConsistOf("huge", "third"))
	for _, name := range []string{"second", "third", "huge"} {
		door.Forget(key(name))
	}
	g.Expect(door.lines).To(BeEmpty())
}
