package ledger

import (
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

// Spent returns an Agent's tokens for the day of now, given what its status last stored.
func (l *Ledger) Spent(agent *reins.Agent, now time.Time) reins.DailyUsage {
	return l.Spend(agent, 0, now)
}

// Spend adds to an Agent's tokens for the day, and returns them.
func (l *Ledger) Spend(agent *reins.Agent, tokens int64, now time.Time) reins.DailyUsage {
	l.mu.Lock()
	defer l.mu.Unlock()
	key, today := client.ObjectKeyFromObject(agent), reins.DailyUsage{Date: now.UTC().Format(time.DateOnly)}
	for _, known := range []reins.DailyUsage{l.spent[key], agent.Status.Today} {
		if known.Date == today.Date {
			today.Tokens = max(today.Tokens, known.Tokens)
		}
	}
	today.Tokens += tokens
	if tokens > 0 {
		if l.day != today.Date {
			l.day, l.spent = today.Date, map[client.ObjectKey]reins.DailyUsage{}
		}
		l.spent[key] = today
	}
	return today
}
