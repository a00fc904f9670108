package ground

import (
	"iter"
	"math/bits"
)

// HostSet has one bit per host.
type HostSet []uint64

// NewHostSet makes an empty set with room for that many hosts.
func NewHostSet(hosts int) HostSet { return make(HostSet, (hosts+63)/64) }

// AllHosts makes the set of that many hosts.
func AllHosts(hosts int) HostSet {
	set := NewHostSet(hosts)
	for i := range set {
		set[i] = ^uint64(0) >> max(0, (i+1)*64-hosts)
	}
	return set
}

// Has reports whether the host is in the set.
func (s HostSet) Has(host int32) bool { return s[host>>6]>>(host&63)&1 != 0 }

// Add puts a host in the set.
func (s HostSet) Add(host int32) { s[host>>6] |= 1 << (host & 63) }

// Remove takes a host out of the set.
func (s HostSet) Remove(host int32) { s[host>>6] &^= 1 << (host & 63) }

// Keep removes the hosts that are not in other.
func (s HostSet) Keep(other HostSet) {
	for i := range s {
		s[i] &= other[i]
	}
}

// Drop removes the hosts that are in other.
func (s HostSet) Drop(other HostSet) {
	for i := range s {
		s[i] &^= other[i]
	}
}

// Join adds the hosts that are in other.
func (s HostSet) Join(other HostSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

// Len counts the hosts.
func (s HostSet) Len() int {
	count := 0
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// All yields the hosts in rising order.
func (s HostSet) All() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(int32(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
