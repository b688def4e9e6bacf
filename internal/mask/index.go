package mask

import "iter"

const keyLength = 3

// index files entries under the first bytes of their text, so that one pass finds where any of them may start.
type index[T any] struct {
	entries map[string][]T
	// filter spares most positions the map lookup.
	filter [1 << 10]uint64
}

func hash(s string) uint16 {
	return uint16((uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16) * 0x9e3779b1 >> 16)
}

func (x *index[T]) empty() bool { return x.entries == nil }

func (x *index[T]) add(text string, entry T) {
	if x.empty() {
		x.entries = map[string][]T{}
	}
	key := text[:keyLength]
	x.entries[key] = append(x.entries[key], entry)
	x.filter[hash(key)/64] |= 1 << (hash(key) % 64)
}

// scan yields offsets in s, each with the entries that may start there.
func (x *index[T]) scan(s string) iter.Seq2[int, []T] {
	return func(yield func(int, []T) bool) {
		if x.empty() {
			return
		}
		for at := 0; at+keyLength <= len(s); at++ {
			key := s[at : at+keyLength]
			if h := hash(key); x.filter[h/64]&(1<<(h%64)) != 0 && !yield(at, x.entries[key]) {
				return
			}
		}
	}
}
