package ledger

import (
	"maps"
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
)

// Locks names the holder of each lock that another task of the namespace has.
func (l *Ledger) Locks(task *reins.AgentTask) map[string]string {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, _ := l.enter(task)
	holders := maps.Clone(s.holders)
	maps.DeleteFunc(holders, func(_, holder string) bool { return holder == task.Name })
	return holders
}

// Claim takes all of the locks or none. The task keeps those that it had until its next Update.
func (l *Ledger) Claim(task *reins.AgentTask, keys []string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, e := l.enter(task)
	for _, key := range keys {
		if holder := s.holders[key]; holder != "" && holder != task.Name && !slices.Contains(e.locks, key) {
			return false
		}
	}
	l.setLocks(s, e, slices.Concat(keys, e.locks))
	return true
}

func (l *Ledger) setLocks(s *space, e *entry, keys []string) {
	before := e.locks
	e.locks = slices.Compact(slices.Sorted(slices.Values(keys)))
	for _, key := range before {
		if slices.Contains(keys, key) || s.holders[key] != e.name {
			continue
		}
		delete(s.holders, key)
		// After a restart, two tasks can seem to hold one lock, and it is not free until both have let go.
		for _, other := range s.tasks {
			if slices.Contains(other.locks, key) {
				s.holders[key] = other.name
			}
		}
		l.wakeAll(s, func(other *entry) bool { return slices.Contains(other.awaitedLocks, key) })
	}
	for _, key := range keys {
		if s.holders[key] == "" {
			s.holders[key] = e.name
		}
	}
}
