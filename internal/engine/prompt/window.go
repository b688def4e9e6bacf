package prompt

import (
	"cmp"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
)

const (
	defaultCompactAt = 60
	defaultCompactTo = 30
	maxOutputTokens  = 4000
	maxSummaryTokens = 2000
)

// window divides a model's context, in tokens.
type window struct {
	size int
	// reply is kept free for the reply, and room is what that leaves for the prompt.
	reply, room          int
	compactAt, compactTo int
	// output is the share of one step's output, and summary that of compacted history.
	output, summary int
}

func (c Context) window() window {
	room, settings := model.RoomOf(c.Model, c.Status.Memory.Window), c.Agent.Context
	size, reply := room.Window, room.Reply
	return window{
		size: size, reply: reply, room: size - reply,
		compactAt: min(size*int(cmp.Or(settings.CompactAtPercent, defaultCompactAt))/100, size-reply),
		compactTo: size * int(cmp.Or(settings.CompactToPercent, defaultCompactTo)) / 100,
		output:    cmp.Or(int(settings.MaxOutputTokens), min(size/10, maxOutputTokens)),
		summary:   min(size/10, maxSummaryTokens),
	}
}

// OutputTokens is how much of one step's output the model is shown.
func OutputTokens(agent *reins.AgentSpec, status *reins.AgentTaskStatus) int {
	return Context{Agent: agent, Model: cmp.Or(agent.Model, &reins.Model{}), Status: status}.window().output
}
