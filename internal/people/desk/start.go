package desk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// followUpPriority puts a person's question ahead of the tasks that alerts have queued.
const followUpPriority = 1000

// ErrNoAgent means that a task would wait for an Agent that does not exist.
var ErrNoAgent = errors.New("no Agent")

// Start creates a task in the person's name. It refuses one whose Agent is known to be missing, which would
// otherwise keep the person waiting.
func (d *Desk) Start(ctx context.Context, task *reins.AgentTask) error {
	if strings.TrimSpace(task.Spec.Input) == "" && len(task.Spec.Plan) == 0 {
		return errors.New("the question is empty")
	}
	var (
		lookups errgroup.Group
		user    string
		own     error
		shared  bool
	)
	agent := client.ObjectKey{Namespace: task.Namespace, Name: cmp.Or(task.Spec.Agent, reins.DefaultAgent)}
	lookups.Go(func() (err error) {
		user, err = d.signature(ctx, RightsToStart(agent.Namespace, agent.Name)...)
		return err
	})
	lookups.Go(func() error { own = d.Get(ctx, agent, &reins.Agent{}); return nil })
	lookups.Go(func() error { shared = d.mayBeShared(ctx, agent); return nil })
	if err := lookups.Wait(); err != nil {
		return err
	}
	if apierrors.IsNotFound(own) && !shared {
		return fmt.Errorf("namespace %s has %w named %s", agent.Namespace, ErrNoAgent, agent.Name)
	}

	if task.Name != "" {
		task.GenerateName = ""
	}
	// A manifest that was copied from the cluster has other people's names in it.
	for _, key := range []string{reins.AnnotationCancelledBy, reins.AnnotationVerdict, reins.AnnotationVerdictBy, reins.AnnotationVerdictComment} {
		delete(task.Annotations, key)
	}
	task.Spec.Parent = nil
	metav1.SetMetaDataAnnotation(&task.ObjectMeta, reins.AnnotationStartedBy, user)
	return d.Create(ctx, task)
}

// mayBeShared is false only if the name cannot mean a shared Agent. A team may be unable to read its own Namespace.
func (d *Desk) mayBeShared(ctx context.Context, agent client.ObjectKey) bool {
	namespace := &corev1.Namespace{}
	if err := d.Get(ctx, client.ObjectKey{Name: agent.Namespace}, namespace); err != nil {
		return !apierrors.IsNotFound(err)
	}
	enrolled := namespace.Labels[reins.LabelAgent]
	return enrolled != "" && (agent.Name == enrolled || agent.Name == reins.DefaultAgent)
}

// Question is a new task that puts a person's words to an Agent.
func Question(namespace, agent, words string) *reins.AgentTask {
	words = clean(words)
	return &reins.AgentTask{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: NamePrefix(words)},
		Spec:       reins.AgentTaskSpec{Agent: agent, Input: words},
	}
}

// FollowUp is a new task that asks about another. It is never in that task's own session, where it would queue behind it.
func FollowUp(task *reins.AgentTask, words string) (*reins.AgentTask, error) {
	question := Question(task.Namespace, task.Spec.Agent, words)
	question.Spec.About, question.Spec.Session = cmp.Or(task.Spec.About, task.Name), Conversation(task)
	question.Spec.Priority = followUpPriority
	return question, InCluster(task)
}

// Conversation is the session of the questions about a task.
func Conversation(task *reins.AgentTask) string {
	if task.Spec.About != "" && task.Spec.Session != "" {
		return task.Spec.Session
	}
	return "about-" + string(task.UID)
}

// Again is a new task with the same request. It has none of the labels, or a GitOps tool or a Trigger would take it for its own.
func Again(task *reins.AgentTask) *reins.AgentTask {
	again := &reins.AgentTask{
		ObjectMeta: metav1.ObjectMeta{Namespace: task.Namespace, GenerateName: cmp.Or(task.GenerateName, NamePrefix(task.Name))},
		Spec:       *task.Spec.DeepCopy(),
	}
	again.Spec.Cancel, again.Spec.Parent = false, nil
	return again
}

// NamePrefix begins a task's name with the first words of a text, so that a list of names can be read.
func NamePrefix(about string) string {
	const limit = 36
	words := text.Head(text.Slug(text.Head(about, 1024), 1024)+"-", limit)
	words = words[:strings.LastIndex(words, "-")+1]
	if len(words) < 2 {
		return "task-"
	}
	return words
}

// clean undoes what an editor or a browser adds to the words that a person typed.
func clean(words string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(words, "\ufeff"), "\r\n", "\n"))
}

// Agents lists the Agents that a task can name in a namespace, or in each. A shared one goes by the name default.
func (d *Desk) Agents(ctx context.Context, namespace string) ([]client.ObjectKey, error) {
	var own reins.AgentList
	if err := d.List(ctx, &own, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	var agents []client.ObjectKey
	for i := range own.Items {
		agents = append(agents, client.ObjectKeyFromObject(&own.Items[i]))
	}
	var enrolled corev1.NamespaceList
	if namespace == "" {
		// Whoever may not list namespaces is offered only the Agents that they can see.
		_ = d.List(ctx, &enrolled, client.HasLabels{reins.LabelAgent})
	} else if shared := (client.ObjectKey{Namespace: namespace, Name: reins.DefaultAgent}); d.mayBeShared(ctx, shared) {
		agents = append(agents, shared)
	}
	for i := range enrolled.Items {
		agents = append(agents, client.ObjectKey{Namespace: enrolled.Items[i].Name, Name: reins.DefaultAgent})
	}
	slices.SortFunc(agents, func(a, b client.ObjectKey) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(agents), nil
}
