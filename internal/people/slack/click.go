package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/slack-go/slack"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
)

// clickLife is how long after a click it may arrive. The bridge remembers each click for longer than that.
const clickLife = time.Minute

// timeOf reads a Slack timestamp. One that it cannot read is long ago.
func timeOf(timestamp string) time.Time {
	seconds, _ := strconv.ParseFloat(timestamp, 64)
	return time.UnixMicro(int64(seconds * 1e6))
}

// isRepeat reports whether Slack has sent a click before.
func (b *bridge) isRepeat(member string, action *slack.BlockAction) bool {
	b.clicksMutex.Lock()
	defer b.clicksMutex.Unlock()
	key := [3]string{member, action.ActionTs, action.ActionID}
	_, seen := b.clicks.Get(key)
	b.clicks.Set(key, true, 10*clickLife)
	return seen
}

func (b *bridge) click(ctx context.Context, from origin, action *slack.BlockAction, fields *slack.BlockActionStates) (string, error) {
	var about target
	if json.Unmarshal([]byte(action.Value), &about) != nil || b.isRepeat(from.member, action) {
		return "", nil //nolint:nilerr // Only buttons have a target.
	}
	clicked := timeOf(action.ActionTs)
	switch {
	// An earlier bridge may have refused it.
	case clicked.Before(b.started), time.Since(clicked) > clickLife:
		return "", errors.New("this click came too late, or from before a restart; look at the message and click again")
	case b.channelOf[about.Namespace] != from.channel:
		return "", fmt.Errorf("this channel is not set up for namespace %s", about.Namespace)
	}
	d, err := b.deskOf(ctx, from.member, clicked)
	if err != nil {
		return "", err
	}
	task, err := b.taskFor(ctx, d, about.TaskRef)
	if err != nil {
		return "", err
	}
	switch action.ActionID {
	case actionCancel:
		if task.Done() {
			return "", errors.New("the task has already ended")
		}
		return "The task is being cancelled.", d.Cancel(ctx, task)
	case actionAgain:
		from.thread = b.recordOf(task).Thread
		return "", b.start(ctx, d, desk.Again(task), from, action.ActionTs)
	case string(reins.VerdictRight), string(reins.VerdictWrong):
		return d.Judge(ctx, task, reins.Verdict(action.ActionID), "")
	}
	choice := desk.Choice{Step: about.Step, Digest: about.Digest, Decision: reins.Decision(action.ActionID)}
	if fields != nil {
		choice.Comment = fields.Values[answerField][answerField].Value
	}
	return d.Decide(ctx, task, choice)
}

// taskFor reads a task for a member who may read it.
func (b *bridge) taskFor(ctx context.Context, d *desk.Desk, ref reins.TaskRef) (*reins.AgentTask, error) {
	if err := d.May(ctx, desk.Right{Verb: "get", Resource: "agenttasks", Namespace: ref.Namespace, Name: ref.Name}); err != nil {
		return nil, err
	}
	task, err := b.desk.LiveTask(ctx, ref.Key())
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if task.UID == "" || task.UID != ref.UID {
		return nil, fmt.Errorf("task %s has been deleted", ref.Key())
	}
	return task, nil
}
