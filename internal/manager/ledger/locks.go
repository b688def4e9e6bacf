package ledger

import (
	"cmp"
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
)

// Locks describes the holder of each lock that another task has. A task in another namespace is not named.
func (l *Ledger) Locks(task *reins.AgentTask) map[string]string {
	l.mu.Lock()
	defer l.mu.Unlock()
	own, holders := l.enter(task), map[string]string{}
	for key, holder := range l.holders {
		switch {
		case holder.key.Namespace != task.Namespace:
			holders[key] = "a task in namespace " + holder.key.Namespace
		case holder != own:
			holders[key] = "task " + holder.key.Name
		}
	}
	return holders
}

// Claim takes all of the locks or none. The task keeps those that it had until its next Update.
func (l *Ledger) Claim(task *reins.AgentTask, keys []string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.enter(task)
	for _, key := range keys {
		if holder := l.holders[key]; holder != nil && holder != e && !slices.Contains(e.locks, key) {
			return false
		}
	}
	l.setLocks(e, slices.Concat(keys, e.locks))
	return true
}

func (l *Ledger) setLocks(e *entry, keys []string) {
	before := e.locks
	e.locks = slices.Compact(slices.Sorted(slices.Values(keys)))
	for _, key := range before {
		if slices.Contains(keys, key) || l.holders[key] != e {
			continue
		}
		delete(l.holders, key)
		// After a restart, two tasks can seem to hold one lock, and it is not free until both have let go.
		for other := range l.all {
			if slices.Contains(other.locks, key) {
				l.holders[key] = other
			}
		}
		l.wakeAll(func(other *entry) bool { return slices.Contains(other.awaitedLocks, key) })
	}
	for _, key := range keys {
		l.holders[key] = cmp.Or(l.holders[key], e)
	}
}
