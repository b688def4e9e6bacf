package team_test

import (
	"cmp"
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/team"
)

func TestWhichAgentATaskGets(t *testing.T) {
	agent := func(namespace, name string, spec reins.AgentSpec) client.Object {
		return &reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: spec}
	}
	enrolled := func(name, label string) client.Object {
		return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{reins.LabelAgent: label}}}
	}
	scheme := runtime.NewScheme()
	NewWithT(t).Expect(errors.Join(corev1.AddToScheme(scheme), reins.AddToScheme(scheme))).To(Succeed())
	directory := team.Directory{Sharing: true, Reader: fake.NewClientBuilder().WithScheme(scheme).WithObjects(
		agent(reins.SharedNamespace, "sre", reins.AgentSpec{Instructions: "Common.", Delegates: []reins.Delegate{{Name: "db"}}}),
		agent(reins.SharedNamespace, "db", reins.AgentSpec{}), agent(reins.SharedNamespace, "admin", reins.AgentSpec{}),
		enrolled("shop", "sre"), enrolled("typo", "srre"), enrolled("own", "sre"), agent("own", "default", reins.AgentSpec{}),
		enrolled("picky", "sre"), agent("picky", "default", reins.AgentSpec{ExtendsShared: true, Instructions: "Ours."}),
	).Build()}

	shared, child := &reins.AgentRef{Namespace: reins.SharedNamespace, Name: "sre"}, &reins.Parent{Shared: true}
	for _, tc := range []struct {
		namespace, agent string
		parent           *reins.Parent
		pinned           *reins.AgentRef
		want             string
	}{
		{"shop", "default", nil, nil, "reins-shared/sre Common."},
		{"shop", "sre", nil, nil, "reins-shared/sre Common."},
		{"shop", "admin", nil, nil, "none: $"},
		{"shop", "db", nil, nil, "none: $"},
		{"shop", "db", child, nil, "reins-shared/db"},
		{"shop", "admin", child, nil, "does not serve namespace shop"},
		{"shop", "default", nil, &reins.AgentRef{Namespace: "shop", Name: "default"}, "none: $"},
		{"own", "default", nil, nil, "own/default"},
		{"own", "default", nil, shared, "reins-shared/sre"},
		{"picky", "sre", nil, nil, `reins-shared/sre Common.\s+Ours.`},
		{"typo", "default", nil, nil, `"srre", which this namespace is enrolled with, does not exist`},
		{"stranger", "default", nil, nil, "has no label reins.dev/agent"},
		{"stranger", "default", nil, shared, "no longer enrolled"},
	} {
		assigned, err := directory.Assign(t.Context(), &reins.AgentTask{
			ObjectMeta: metav1.ObjectMeta{Namespace: tc.namespace}, Spec: reins.AgentTaskSpec{Agent: tc.agent, Parent: tc.parent}, Status: reins.AgentTaskStatus{Agent: tc.pinned},
		})
		got := "none: " + assigned.Missing + cmp.Or(assigned.Void, &reins.Cause{}).Message
		if assigned.Agent != nil {
			got = assigned.Ref.Key().String() + " " + assigned.Spec().Instructions
		}
		NewWithT(t).Expect(got, err).To(MatchRegexp(tc.want), "%+v", tc)
	}
}
