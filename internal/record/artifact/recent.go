package artifact

import (
	"sync"

	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	recentBytes   = 16 << 20
	recentEntries = 4096
)

// recent is a least-recently-used cache that is bounded in bytes. Content never changes, so it is never stale.
type recent struct {
	mu      sync.Mutex
	entries *lru.Cache
	size    int
}

func newRecent() *recent {
	r := &recent{}
	r.entries = lru.NewWithEvictionFunc(recentEntries, func(_ lru.Key, evicted any) {
		data, _ := evicted.([]byte)
		r.size -= len(data)
	})
	return r
}

func (r *recent) get(key client.ObjectKey) ([]byte, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry, _ := r.entries.Get(key)
	data, ok := entry.([]byte)
	return data, ok
}

func (r *recent) add(key client.ObjectKey, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries.Remove(key)
	r.entries.Add(key, data)
	for r.size += len(data); r.size > recentBytes; {
		r.entries.RemoveOldest()
	}
}
