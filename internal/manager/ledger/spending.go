package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

// spending is an Agent's tokens for one day.
type spending struct {
	reins.DailyUsage
	teams map[string]int64
}

// today starts from what the Agent's status last stored, which a new leader may see late.
func (l *Ledger) today(agent *reins.Agent, now time.Time) *spending {
	if date := now.UTC().Format(time.DateOnly); l.day != date {
		l.day, l.spent = date, map[client.ObjectKey]*spending{}
	}
	key := client.ObjectKeyFromObject(agent)
	today := cmp.Or(l.spent[key], &spending{reins.DailyUsage{Date: l.day}, map[string]int64{}})
	if stored := &agent.Status; stored.Today.Date == l.day && stored.Today.Tokens > today.Tokens {
		l.spent[key], today.Tokens = today, stored.Today.Tokens
		for _, team := range stored.Teams {
			today.teams[team.Namespace] = max(today.teams[team.Namespace], team.Tokens)
		}
	}
	return today
}

// Spent returns an Agent's tokens for the day of now, and one team's part of them.
func (l *Ledger) Spent(agent *reins.Agent, team string, now time.Time) (all, ofTeam int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	today := l.today(agent, now)
	return today.Tokens, today.teams[team]
}

// Spend adds to an Agent's tokens for the day, and for a shared Agent to the team's.
func (l *Ledger) Spend(agent *reins.Agent, team string, tokens int64, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	today := l.today(agent, now)
	l.spent[client.ObjectKeyFromObject(agent)] = today
	today.Tokens += tokens
	if agent.Namespace == reins.SharedNamespace {
		today.teams[team] += tokens
	}
}

// Report writes the day's tokens to an Agent's status, if it has used any.
func (l *Ledger) Report(agent *reins.Agent, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if today := l.today(agent, now); today.Tokens > 0 {
		agent.Status.Today, agent.Status.Teams = today.DailyUsage, nil
		for _, team := range slices.Sorted(maps.Keys(today.teams)) {
			agent.Status.Teams = append(agent.Status.Teams, reins.TeamUsage{Namespace: team, Tokens: today.teams[team]})
		}
	}
}
