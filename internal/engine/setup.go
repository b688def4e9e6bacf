package engine

import (
	"maps"
	"net/url"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
)

const maxSetups = 8

// keepSetup stores the Agent and the Tools when the task starts, and again if they have changed when it next acts.
func (l *loop) keepSetup(acts bool) {
	kept := l.Status.SetupArtifacts
	if l.in.Agent == nil || l.Status.StartTime == nil || !l.in.KeepSetup && !l.UsesSharedAgent() || len(kept) > 0 && !acts {
		return
	}
	content := artifact.New(l.Task.UID, "setup", text.JSON(setupOf(*l.Status.Agent, l.Agent, l.in.Tools)))
	if len(kept) == 0 || kept[len(kept)-1] != content.Name {
		l.Artifacts = append(l.Artifacts, content)
		l.Status.SetupArtifacts = slices.Concat(kept[:min(len(kept), maxSetups-1)], []string{content.Name})
	}
}

// setupOf leaves out whatever may hold a credential in plain text.
func setupOf(ref reins.AgentRef, agent *reins.AgentSpec, tools registry.Set) artifact.Setup {
	setup := artifact.Setup{Agent: reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name}, Spec: *agent.DeepCopy()}}
	spec := &setup.Agent.Spec
	spec.Notifications = nil
	for _, model := range []*reins.Model{spec.Model, spec.FallbackModel} {
		if model == nil {
			continue
		}
		model.Headers, model.ExtraBody = nil, nil
		if address, err := url.Parse(model.BaseURL); err == nil {
			address.User, address.RawQuery = nil, ""
			model.BaseURL = address.String()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tools.Usable)) {
		tool := reins.Tool{ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: name}, Spec: *tools.Usable[name].Spec.DeepCopy()}
		for i := range tool.Spec.Sandbox.Env {
			tool.Spec.Sandbox.Env[i].Value = ""
		}
		setup.Tools = append(setup.Tools, tool)
	}
	return setup
}
