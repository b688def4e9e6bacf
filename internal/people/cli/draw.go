package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
)

func (s *screen) mark(phase reins.Phase) string { return s.paint(phaseStyles[phase], view.Mark(phase)) }

// headline says how a task stands. It takes a second line where a long name leaves no room.
func (s *screen) headline(task *reins.AgentTask, now time.Time) []string {
	status := &task.Status
	facts := []string{view.Elapsed(status.StartTime, status.CompletionTime, now), view.Usage(status.Usage)}
	name := s.mark(status.Phase) + " " + s.paint(faint, task.Namespace+"/") + s.paint(bold, task.Name)
	state := "  " + s.paint(phaseStyles[status.Phase], view.Phase(status.Phase)) + "  " + s.paint(faint, strings.TrimPrefix(strings.Join(facts, ", "), ", "))
	if width, _ := s.size(); s.terminal && ansi.StringWidth(name+state) >= width {
		return []string{name, state}
	}
	return []string{name + state}
}

func (s *screen) stepCells(step *reins.StepStatus, now time.Time) []string {
	room := 72
	width, _ := s.size()
	if s.terminal {
		room = width * 2 / 5
	}
	return []string{
		s.mark(step.Phase) + " " + view.Line(step.ID), ansi.Truncate(view.Does(step), room, "…"),
		s.paint(faint, view.Elapsed(step.StartTime, step.CompletionTime, now)),
		s.paint(phaseStyles[step.Phase], view.Note(step)),
	}
}

// tree draws steps under their rounds.
func (s *screen) tree(steps []reins.StepStatus, now time.Time) []string {
	rows, troubles := make([][]string, len(steps)), make([]string, len(steps))
	for i := range steps {
		rows[i] = s.stepCells(&steps[i], now)
		// What goes wrong gets a line of its own, where the edge of the screen does not cut it off.
		if last := len(rows[i]) - 1; steps[i].Error != nil || steps[i].Waiting.Obstacle() != nil {
			troubles[i], rows[i] = rows[i][last], rows[i][:last]
		}
	}
	var lines []string
	for i, line := range columns(rows) {
		if i == 0 || steps[i-1].Round != steps[i].Round {
			lines = append(lines, s.paint(faint, fmt.Sprintf("  Round %d", steps[i].Round)))
		}
		branch, stem := "  ├ ", "  │   "
		if i+1 == len(steps) || steps[i+1].Round != steps[i].Round {
			branch, stem = "  └ ", "      "
		}
		lines = append(lines, s.paint(faint, branch)+line)
		if troubles[i] != "" {
			lines = append(lines, s.paint(faint, stem)+troubles[i])
		}
	}
	return lines
}

// overview is a task's headline and steps.
func (s *screen) overview(task *reins.AgentTask, steps []reins.StepStatus, now time.Time) []string {
	return append(s.headline(task, now), s.tree(steps, now)...)
}

// liveFrame is the overview cut to a height, around the first step that is not done.
func (s *screen) liveFrame(task *reins.AgentTask, height int, now time.Time) []string {
	steps := task.Status.Steps
	active := slices.IndexFunc(steps, func(step reins.StepStatus) bool { return !step.Done() })
	if active < 0 {
		active = len(steps)
	}
	message := cmp.Or(view.Line(task.Status.Message), "Waiting for the manager. If this lasts, run: kubectl reins doctor")
	for room := min(len(steps), height); ; room-- {
		first := max(min(active-room/4, len(steps)-room), 0)
		lines := s.overview(task, steps[first:first+room], now)
		if room < len(steps) {
			lines = append(lines, s.paint(faint, fmt.Sprintf("  and %d more", len(steps)-room)))
		}
		lines = append(lines, "  "+s.paint(faint, message))
		if len(lines) <= height || room == 0 {
			return lines
		}
	}
}

func diffStyle(line string) ansi.Style {
	return map[int]ansi.Style{1: green, -1: red}[view.DiffSign(line)]
}

// present shows what the agent found, and the whole of what it asks.
func (a *app) present(ctx context.Context, s *screen, task *reins.AgentTask, step *reins.StepStatus) error {
	card, err := a.desk.Card(ctx, task, step)
	if err != nil {
		return err
	}
	if findings := a.desk.Findings(ctx, task, step); len(findings) > 0 {
		s.println("\n" + s.paint(bold, "Found so far"))
		for _, found := range findings {
			s.block(ansi.Truncate(view.Line(found.ID+": "+view.Does(found.StepStatus)), 72, "…"), found.Glimpse, plain)
		}
	}
	title := card.Title
	if card.Risk != "" {
		title += fmt.Sprintf(" (%s risk)", view.Line(string(card.Risk)))
	}
	s.println("\n" + s.paint(yellow, title) + s.paint(faint, " in "+task.Namespace+"/"+task.Name))
	if card.Target != "" {
		s.println("  " + s.paint(red.Bold(), card.Target))
	}
	for _, field := range slices.Concat(card.Prose, card.Blocks) {
		if field.Diff() {
			s.block(field.Label, field.Text, diffStyle)
		} else {
			s.block(field.Label, field.Text, plain)
		}
	}
	s.facts(card.Facts)
	return nil
}

// facts prints a line for each field.
func (s *screen) facts(fields []view.Field) {
	var rows [][]string
	for _, field := range fields {
		rows = append(rows, []string{"  " + s.paint(faint, field.Label), strings.ReplaceAll(field.Text, "\n", " ")})
	}
	for _, line := range columns(rows) {
		s.println(line)
	}
}

// family draws the tasks that delegated to one another, a line for each.
func (s *screen) family(relatives []view.Relative) (lines []string) {
	for _, relative := range relatives {
		line := strings.Repeat("  ", relative.Depth+1)
		if task := relative.Task; task != nil {
			lines = append(lines, fmt.Sprintf("%s%s %s  %s  %s", line, s.mark(task.Status.Phase), relative.Key(),
				s.paint(phaseStyles[task.Status.Phase], view.Phase(task.Status.Phase)), s.paint(faint, view.Line(task.Status.Message))))
		} else {
			lines = append(lines, fmt.Sprintf("%s? %s  %s", line, relative.Key(), s.paint(faint, relative.Unread)))
		}
	}
	return lines
}

// offer prints the commands that decide a step.
func (a *app) offer(s *screen, task *reins.AgentTask, step *reins.StepStatus) {
	s.println()
	for _, words := range view.DecideWith(task, step) {
		s.println(" ", a.hint(task.Namespace, words...), "--digest", view.Line(step.Digest))
	}
}
