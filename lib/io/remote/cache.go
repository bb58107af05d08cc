package remote

import (
	"sync"

	"pigpipe/lib/io/files"
)

// Cache is what a client has learnt from its server since the last files.Forget. The zero value is empty.
type Cache[T any] struct {
	mu      sync.Mutex
	epoch   int64
	entries map[string]T
}

// Get returns what is known under a key.
func (c *Cache[T]) Get(key string) (entry T, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.epoch == files.Epoch() {
		entry, found = c.entries[key]
	}
	return entry, found
}

// Put keeps an entry.
func (c *Cache[T]) Put(key string, entry T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || c.epoch != files.Epoch() {
		c.entries, c.epoch = map[string]T{}, files.Epoch()
	}
	c.entries[key] = entry
}
