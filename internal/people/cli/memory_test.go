package cli

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
)

func TestMemoryIsListedAndCleared(t *testing.T) {
	remembered := func(namespace, name string) *reins.Memory {
		return &reins.Memory{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: reins.MemorySpec{Task: "task-" + name, Answer: "池满\x1b[2J"}}
	}
	cluster := fake.NewClientBuilder().WithScheme(desk.Scheme).
		WithObjects(remembered("shop", "a"), remembered("shop", "b"), remembered("shop", "c"), remembered("bank", "theirs")).Build()
	for _, tc := range [][2]string{
		{"", `池满\x1b[2J`}, {"clear", "give either"}, {"clear a --all", "give either"}, {"clear a theirs", `no incident named "theirs"`},
		{"clear a task-b", "Forgot 2 incidents."}, {"clear --all", "Forgot 1 incident."}, {"list", "remembers no incident"},
	} {
		var out strings.Builder
		a := &app{out: newScreen(&out), err: newScreen(&out), desk: &desk.Desk{WithWatch: cluster}, namespace: "shop", connect: func() error { return nil }}
		cmd := a.memoryCommand()
		cmd.SetArgs(append([]string{}, strings.Fields(tc[0])...))
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		_ = cmd.ExecuteContext(t.Context()) // It prints its error.
		if !strings.Contains(out.String(), tc[1]) {
			t.Errorf("memory %s: got %q, want %q in it", tc[0], out.String(), tc[1])
		}
	}
	var left reins.MemoryList
	if err := cluster.List(t.Context(), &left); err != nil || len(left.Items) != 1 {
		t.Errorf("got %v, %v", left.Items, err)
	}
}
