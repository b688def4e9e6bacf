package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

// deletion is what the command leaves for the check, which runs in the same pod when the target is gone.
type deletion struct {
	UID   types.UID
	Owner *metav1.OwnerReference
}

func deletionFile() string { return filepath.Join(os.TempDir(), "reins-deleted-pod.json") }

// DeletePod evicts a pod, so that a PodDisruptionBudget can refuse.
var DeletePod = changing(program(func(c *client, ctx context.Context, args named) error {
	if c.Mode == tool.Verify {
		return c.verifyDeletion(ctx, args.Name)
	}
	pod, err := c.get(ctx, pods, args.Name)
	if err != nil {
		return err
	}
	if pod.GetLabels()[reins.LabelTaskUID] != "" {
		return fmt.Errorf("%s runs a step; cancel its task instead", title(pod))
	}
	record := deletion{UID: pod.GetUID(), Owner: metav1.GetControllerOf(pod)}
	options := metav1.NewPreconditionDeleteOptions(string(record.UID))
	if c.Mode == tool.Preview {
		options.DryRun = []string{metav1.DryRunAll}
	} else if err := os.WriteFile(deletionFile(), []byte(text.JSON(record)), 0o600); err != nil {
		return err
	}
	// The typed client would obey the Retry-After of a budget's refusal until the step timed out.
	err = c.CoreV1().RESTClient().Post().Namespace(c.namespace).Resource("pods").Name(args.Name).SubResource("eviction").MaxRetries(0).
		Body(&policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: args.Name}, DeleteOptions: options}).Do(ctx).Error()
	if budget, refused := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause); refused {
		return fmt.Errorf("deleting %s is refused: %s", title(pod), budget.Message)
	} else if err != nil {
		return err
	}
	outcome := "nothing controls it, so it will NOT come back"
	if record.Owner != nil {
		outcome = "its " + record.Owner.Kind + " " + plainKey(record.Owner.Name) + " will replace it if it is still needed"
	}
	if c.Mode == tool.Preview {
		var f forecast
		if record.Owner != nil {
			if err := c.foreseeNeeds(ctx, &f, podTemplateOf(pod).Spec); err != nil {
				return err
			}
		}
		return c.preview("delete "+title(pod), pod, []string{outcome}, f)
	}
	c.printf("Done: delete %s; %s.", title(pod), outcome)
	return nil
}))

func (c *client) verifyDeletion(ctx context.Context, name string) error {
	var record deletion
	content, err := os.ReadFile(deletionFile())
	if err == nil {
		err = json.Unmarshal(content, &record)
	}
	if err != nil {
		return fmt.Errorf("no record of the deletion: %w", err)
	}
	state := "the pod is still there"
	var check workloadCheck
	err = c.poll(ctx, func(ctx context.Context) (bool, error) {
		pod, err := c.resource(pods).Get(ctx, name, metav1.GetOptions{})
		if err == nil && pod.GetUID() == record.UID || err != nil && !apierrors.IsNotFound(err) {
			return false, err
		}
		state = "the pod is gone"
		if record.Owner == nil {
			return true, nil
		}
		k, replaces := among([]kind{replicaSets, statefulSets, daemonSets}, record.Owner.Kind)
		if !replaces {
			return true, nil
		}
		owner, err := c.resource(k).Get(ctx, record.Owner.Name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		line, _ := workloadState(owner)
		state += "; " + line
		return c.look(ctx, &check, owner, isReady(owner))
	})
	defer c.printCheck(&check, err == nil)
	if err != nil {
		return fmt.Errorf("%s: %w", state, err)
	}
	c.printf("Checked: %s.", state)
	return nil
}
