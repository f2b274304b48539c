// Package cksum computes what POSIX cksum does, the one checksum that every host has a program for.
package cksum

import (
	"hash/crc32"
	"math/bits"
	"slices"
	"strconv"
)

// Of returns the checksum and the size of data, joined by a dot.
func Of(data []byte) string {
	var h Hash
	_, _ = h.Write(data)
	return h.Sum()
}

// Hash is [Of] for data that comes in pieces. The zero value is ready for use.
type Hash struct {
	// crc is the complement of package crc32's value, since cksum starts from zero.
	crc  uint32
	size int
	// mirrored is scratch space for Write.
	mirrored [4096]byte
}

// Write never fails.
func (h *Hash) Write(data []byte) (int, error) {
	// cksum takes each byte's bits in the opposite order to package crc32.
	for piece := range slices.Chunk(data, len(h.mirrored)) {
		for i, b := range piece {
			h.mirrored[i] = bits.Reverse8(b)
		}
		h.crc = ^crc32.Update(^h.crc, crc32.IEEETable, h.mirrored[:len(piece)])
	}
	h.size += len(data)
	return len(data), nil
}

// Sum returns what [Of] would for all that has been written.
func (h *Hash) Sum() string {
	end := *h
	for n := h.size; n > 0; n >>= 8 {
		_, _ = end.Write([]byte{byte(n)})
	}
	return strconv.FormatUint(uint64(bits.Reverse32(^end.crc)), 10) + "." + strconv.Itoa(h.size)
}

// Function is shell code that defines sum_input, which sets sum to what [Of] gives for its stdin.
const Function = `sum_input() { sum=$(cksum) && sum=${sum%%[!0-9]*}.${sum##*[!0-9]}; }` + "\n"
