package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/desk"
	"reins.dev/reins/internal/view"
)

// watcher shows a task as it goes: redrawn in place on a terminal, else a line for each change.
type watcher struct {
	*app
	screen  *screen
	task    *reins.AgentTask
	updates <-chan desk.Update
	// reported holds the last line for each step, and shown the digests of the requests that have been printed.
	reported map[string]string
	shown    map[string]bool
}

// watch follows a task to its end, and returns it as it ended.
func (a *app) watch(ctx context.Context, s *screen, task *reins.AgentTask) (*reins.AgentTask, error) {
	following, stop := context.WithCancel(ctx)
	defer stop()
	w := &watcher{app: a, screen: s, task: task, updates: a.desk.Follow(following, task),
		reported: map[string]string{}, shown: map[string]bool{}}
	if w.interactive() {
		a.in.lines()
	}
	err := w.run(ctx)
	if ctx.Err() != nil {
		s.println()
		return nil, exitInterrupted
	}
	return w.task, err
}

func (w *watcher) interactive() bool { return w.in.terminal && w.screen.terminal }

func (w *watcher) run(ctx context.Context) error {
	clock := time.NewTicker(time.Second / 2)
	defer clock.Stop()
	for !w.task.Done() {
		waiting := view.Waiting(w.task)
		if at := slices.IndexFunc(waiting, func(step *reins.StepStatus) bool { return !w.shown[step.Digest] }); at >= 0 {
			if err := w.showRequest(ctx, waiting[at]); err != nil {
				return err
			}
			continue
		}
		_, height := w.screen.size()
		if w.screen.terminal {
			w.screen.frame(w.screen.liveFrame(w.task, height-1, time.Now()))
		} else {
			w.report()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-clock.C:
		case update := <-w.updates:
			if update.Err != nil {
				return update.Err
			}
			w.task = update.Task
		}
	}
	w.printState()
	return nil
}

// printState prints the task as it stands, in lines that are not redrawn.
func (w *watcher) printState() {
	if w.screen.terminal {
		w.screen.lines(w.screen.overview(w.task, w.task.Status.Steps, time.Now()))
	} else {
		w.report()
	}
}

// report prints what has changed.
func (w *watcher) report() {
	now, status := time.Now(), &w.task.Status
	say := func(id, state, line string) {
		if w.reported[id] != state {
			w.reported[id] = state
			w.screen.println(line)
		}
	}
	if !w.task.Done() && len(status.Steps) == 0 || status.Activity == reins.ActivityThinking {
		say("", "> "+status.Message, strings.TrimSuffix(w.task.Name+": "+view.Line(status.Message), ": "))
	}
	for i := range status.Steps {
		if step := &status.Steps[i]; step.Phase != reins.PhasePending || step.Waiting.Obstacle() != nil {
			say(step.ID, string(step.Phase)+view.Note(step), "  "+columns([][]string{w.screen.stepCells(step, now)})[0])
		}
	}
	if w.task.Done() {
		w.screen.println(w.screen.headline(w.task, now))
	}
}

// showRequest prints a request, and at a terminal takes the decision.
func (w *watcher) showRequest(ctx context.Context, step *reins.StepStatus) error {
	w.shown[step.Digest] = true
	w.printState()
	if err := w.present(ctx, w.screen, w.task, step); err != nil {
		return err
	}
	if w.interactive() {
		if closed, err := w.ask(ctx, step); closed || err != nil {
			return err
		}
	}
	w.offer(w.screen, w.task, step)
	w.screen.println()
	return nil
}

// ask prompts until the request is decided, here or elsewhere, or the person leaves it open.
func (w *watcher) ask(ctx context.Context, step *reins.StepStatus) (closed bool, err error) {
	prompt := "\n" + w.screen.paint(bold, questions[step.Request.Kind]) + " "
	lines := w.in.fresh()
	for w.screen.print(prompt); ; {
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case update := <-w.updates:
			if update.Err != nil {
				return false, update.Err
			}
			w.task = update.Task
			if !slices.ContainsFunc(view.Waiting(w.task), func(open *reins.StepStatus) bool { return open.Digest == step.Digest }) {
				w.screen.println("\nThis request is no longer open.\n")
				return true, nil
			}
		case line := <-lines:
			if line == "" {
				return false, nil
			}
			verdict, understood := readVerdict(step, line)
			if !understood {
				w.screen.print(prompt)
				continue
			}
			receipt, err := w.desk.Decide(ctx, w.task, verdict)
			if err != nil {
				w.screen.println(w.screen.paint(red, view.Safe(err.Error())))
				return false, nil
			}
			w.screen.println(view.Safe(receipt) + "\n")
			return true, nil
		}
	}
}

var questions = map[reins.RequestKind]string{
	reins.RequestApproval:       "Approve? [yes, no, no REASON; Enter to leave it open]",
	reins.RequestQuestion:       "Your answer [/deny to refuse; Enter to leave it open]:",
	reins.RequestUnknownOutcome: "What now? [retry, done, failed; Enter to leave it open]",
}

var replies = map[reins.RequestKind]map[string]reins.Decision{
	reins.RequestApproval: {"y": reins.DecisionApprove, "yes": reins.DecisionApprove, "n": reins.DecisionDeny, "no": reins.DecisionDeny},
	reins.RequestQuestion: {"/deny": reins.DecisionDeny},
	reins.RequestUnknownOutcome: {
		"retry": reins.DecisionRetry, "done": reins.DecisionMarkDone, "failed": reins.DecisionMarkFailed,
	},
}

// readVerdict understands what was typed at a prompt. A yes counts only alone: "yes but not in production" approves nothing.
func readVerdict(step *reins.StepStatus, line string) (desk.Verdict, bool) {
	word, comment, _ := strings.Cut(line, " ")
	verdict := desk.Verdict{Step: step.ID, Digest: step.Digest, Comment: strings.TrimSpace(comment)}
	verdict.Decision = replies[step.Request.Kind][strings.TrimRight(strings.ToLower(word), ",:")]
	if verdict.Decision == "" && step.Request.Kind == reins.RequestQuestion {
		verdict.Decision, verdict.Comment = reins.DecisionAnswer, line
	}
	return verdict, verdict.Decision != "" && (verdict.Comment == "" || !view.Decisions[verdict.Decision].Proceeds)
}
