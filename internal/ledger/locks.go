package ledger

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

// Holder names the other task that holds a lock, if any. The task that asked is woken when it lets go.
func (l *Ledger) Holder(task *reins.AgentTask, key string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, _ := l.enter(task)
	holder := s.holders[key]
	if holder == task.Name {
		return ""
	}
	if holder != "" && !slices.Contains(s.waiters[key], task.Name) {
		s.waiters[key] = append(s.waiters[key], task.Name)
	}
	return holder
}

// Claim takes all of the locks or none. The task keeps those that it had until its next Update.
func (l *Ledger) Claim(task *reins.AgentTask, keys []string) bool {
	if len(keys) == 0 {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	s, e := l.enter(task)
	for _, key := range keys {
		if holder := s.holders[key]; holder != "" && holder != task.Name && !slices.Contains(e.locks, key) {
			return false
		}
	}
	l.setLocks(s, e, append(slices.Clone(keys), e.locks...))
	return true
}

func (l *Ledger) setLocks(s *space, e *entry, keys []string) {
	for _, key := range e.locks {
		if slices.Contains(keys, key) || s.holders[key] != e.name {
			continue
		}
		for _, waiter := range s.waiters[key] {
			l.wake(client.ObjectKey{Namespace: s.name, Name: waiter}, s.urgency())
		}
		delete(s.holders, key)
		delete(s.waiters, key)
	}
	for _, key := range keys {
		if s.holders[key] == "" {
			s.holders[key] = e.name
		}
	}
	e.locks = slices.Compact(slices.Sorted(slices.Values(keys)))
}
