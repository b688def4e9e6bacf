package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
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
	// family has a line for each task that this one delegated to, or was started by.
	family     []string
	familyTime time.Time
}

// watch follows a task to its end, and returns it as it ended.
func (a *app) watch(ctx context.Context, s *screen, task *reins.AgentTask) (*reins.AgentTask, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w := a.newWatcher(ctx, s, task)
	err := w.until(ctx, (*reins.AgentTask).Done)
	return w.task, err
}

// newWatcher begins to follow a task, until the context ends.
func (a *app) newWatcher(ctx context.Context, s *screen, task *reins.AgentTask) *watcher {
	w := &watcher{app: a, screen: s, task: task, updates: a.desk.Follow(ctx, task), reported: map[string]string{}, shown: map[string]bool{}}
	if w.interactive() {
		a.in.lines()
	}
	return w
}

// until shows the task until it is as wanted.
func (w *watcher) until(ctx context.Context, wanted func(*reins.AgentTask) bool) error {
	err := w.run(ctx, wanted)
	if ctx.Err() != nil {
		w.screen.println()
		return exitInterrupted
	}
	return err
}

func (w *watcher) interactive() bool { return w.in.terminal && w.screen.terminal }

func (w *watcher) run(ctx context.Context, wanted func(*reins.AgentTask) bool) error {
	clock := time.NewTicker(time.Second / 2)
	defer clock.Stop()
	for !wanted(w.task) {
		w.readFamily(ctx, desk.FamilyPace)
		waiting := view.Waiting(w.task)
		if at := slices.IndexFunc(waiting, func(step *reins.StepStatus) bool { return !w.shown[step.Digest] }); at >= 0 {
			if err := w.showRequest(ctx, waiting[at]); err != nil {
				return err
			}
			continue
		}
		_, height := w.screen.size()
		if w.screen.terminal {
			family := w.family[:min(len(w.family), height/3)]
			w.screen.frame(append(w.screen.liveFrame(w.task, height-1-len(family), time.Now()), family...))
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
	w.readFamily(ctx, 0)
	w.printState()
	return nil
}

func (w *watcher) readFamily(ctx context.Context, pace time.Duration) {
	if time.Since(w.familyTime) >= pace {
		others := slices.DeleteFunc(w.desk.Family(ctx, w.task), func(relative view.Relative) bool { return relative.Task == w.task })
		w.family, w.familyTime = w.screen.family(others), time.Now()
	}
}

// printState prints the task as it stands, in lines that are not redrawn.
func (w *watcher) printState() {
	if w.screen.terminal {
		w.screen.lines(append(w.screen.overview(w.task, w.task.Status.Steps, time.Now()), w.family...))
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
	if !w.task.Done() && len(status.Steps) == 0 || status.Activity == reins.ActivityThinking || status.Waiting != nil {
		say("", "> "+status.Message, strings.TrimSuffix(w.task.Name+": "+view.Line(status.Message), ": "))
	}
	for i := range status.Steps {
		if step := &status.Steps[i]; step.Phase != reins.PhasePending || step.Waiting.Obstacle() != nil {
			say(step.ID, string(step.Phase)+view.Note(step), "  "+columns([][]string{w.screen.stepCells(step, now)})[0])
		}
	}
	for _, line := range w.family {
		say(line, line, line)
	}
	if w.task.Done() {
		w.screen.lines(w.screen.headline(w.task, now))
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
			choice, understood := readChoice(step, line)
			if !understood {
				w.screen.print(prompt)
				continue
			}
			receipt, err := w.desk.Decide(ctx, w.task, choice)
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

// readChoice understands what was typed at a prompt. A yes counts only alone: "yes but not in production" approves nothing.
func readChoice(step *reins.StepStatus, line string) (desk.Choice, bool) {
	word, comment, _ := strings.Cut(line, " ")
	choice := desk.Choice{Step: step.ID, Digest: step.Digest, Comment: strings.TrimSpace(comment)}
	choice.Decision = replies[step.Request.Kind][strings.TrimRight(strings.ToLower(word), ",:")]
	if choice.Decision == "" && step.Request.Kind == reins.RequestQuestion {
		choice.Decision, choice.Comment = reins.DecisionAnswer, line
	}
	return choice, choice.Decision != "" && (choice.Comment == "" || !view.Decisions[choice.Decision].Proceeds)
}
