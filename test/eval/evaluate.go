package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/test/eval/scenario"
	"reins.dev/reins/test/harness"
)

type evaluator struct {
	cluster         *harness.Cluster
	model           reins.Model
	limits          reins.Limits
	apiKey, records string
}

// evaluate runs one scenario in a namespace of its own.
func (e evaluator) evaluate(ctx context.Context, s scenario.Scenario) (_ score, err error) {
	site, err := scenario.Build(ctx, e.cluster, s)
	defer func() { err = errors.Join(err, site.Clear(context.WithoutCancel(ctx))) }()
	if err != nil {
		return score{}, err
	}
	if err := e.addAgents(ctx, site); err != nil {
		return score{}, err
	}
	return e.ask(ctx, s, site.Namespace, reins.AgentTaskSpec{Input: s.Input, Plan: s.Plan})
}

// ask runs a task that is named after a scenario, and scores it by that scenario.
func (e evaluator) ask(ctx context.Context, s scenario.Scenario, namespace string, spec reins.AgentTaskSpec) (score, error) {
	if err := e.cluster.Create(ctx, &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: s.Name}, Spec: spec}); err != nil {
		return score{}, err
	}
	task, err := e.attend(ctx, s, namespace)
	if err != nil {
		return score{}, err
	}
	if task.Status.Result, err = artifact.NewStore(e.cluster).Reader(ctx, namespace).Answer(task); err != nil {
		return score{}, err
	}
	deployment := &appsv1.Deployment{}
	if s.Fixed != nil {
		if err := e.cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: s.Workload}, deployment); err != nil {
			return score{}, err
		}
	}
	return newScore(s.Name, s.Judge(task, deployment), task.Status), e.record(task)
}

// forgetful is the Agent that has no memory.
const forgetful = "forgetful"

func (e evaluator) addAgents(ctx context.Context, site *scenario.Site) error {
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: site.Namespace, Name: name} }
	if e.apiKey != "" {
		e.model.APIKeySecretRef = &reins.SecretKeyRef{Name: "model", Key: "apiKey"}
		if err := e.cluster.Create(ctx, &corev1.Secret{ObjectMeta: named("model"), StringData: map[string]string{"apiKey": e.apiKey}}); err != nil {
			return err
		}
	}
	for _, name := range []string{reins.DefaultAgent, forgetful} {
		spec := reins.AgentSpec{Model: &e.model, Tools: site.Tools, Limits: e.limits, Memory: new(name != forgetful)}
		if err := e.cluster.Create(ctx, &reins.Agent{ObjectMeta: named(name), Spec: spec}); err != nil {
			return err
		}
	}
	return nil
}

// attend waits for the task's end. It approves changes if the scenario asked for one, and denies every other request.
func (e evaluator) attend(ctx context.Context, s scenario.Scenario, namespace string) (*reins.AgentTask, error) {
	self := &authenticationv1.SelfSubjectReview{}
	if err := e.cluster.Create(ctx, self); err != nil {
		return nil, err
	}
	decided := map[string]bool{}
	isOpen := func(step reins.StepStatus) bool { return step.NeedsPerson() && !decided[step.Digest] }
	for {
		task, err := e.cluster.AwaitTask(ctx, namespace, s.Name, func(task *reins.AgentTask) bool {
			return task.Done() || slices.ContainsFunc(task.Status.Steps, isOpen)
		})
		if err != nil || task.Done() {
			return task, err
		}
		step := task.Status.Steps[slices.IndexFunc(task.Status.Steps, isOpen)]
		decided[step.Digest] = true
		spec := reins.ApprovalSpec{Task: task.Name, Step: step.ID, Tool: step.Tool, TargetNamespace: step.TargetNamespace, Digest: step.Digest, Decision: reins.DecisionDeny, By: self.Status.UserInfo.Username}
		switch {
		case step.Request.Kind == reins.RequestQuestion:
			spec.Agent = task.Spec.Agent
		case step.Request.Kind == reins.RequestUnknownOutcome:
			spec.Decision = reins.DecisionMarkFailed
		case step.Request.Kind == reins.RequestApproval && s.Fixed != nil:
			spec.Decision = reins.DecisionApprove
		}
		if err := e.cluster.Create(ctx, &reins.Approval{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "eval-"}, Spec: spec}); err != nil {
			return nil, err
		}
	}
}

func (e evaluator) record(task *reins.AgentTask) error {
	if e.records == "" {
		return nil
	}
	task.ManagedFields = nil
	content, err := yaml.Marshal(task)
	if err := errors.Join(err, os.MkdirAll(e.records, 0o755)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(e.records, task.Name+".yaml"), content, 0o644)
}
