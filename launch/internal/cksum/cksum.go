// Package cksum computes what POSIX cksum does, the one checksum that every host has a program for.
package cksum

import (
	"hash/crc32"
	"math/bits"
	"strconv"
)

// Of returns the checksum and the size of data, joined by a dot.
func Of(data []byte) string {
	var length []byte
	for n := len(data); n > 0; n >>= 8 {
		length = append(length, byte(n))
	}
	// cksum takes each byte's bits in the opposite order to package crc32, and starts from zero.
	crc := ^uint32(0)
	var mirrored [4096]byte
	for _, rest := range [][]byte{data, length} {
		for len(rest) > 0 {
			n := min(len(rest), len(mirrored))
			for i, b := range rest[:n] {
				mirrored[i] = bits.Reverse8(b)
			}
			crc, rest = crc32.Update(crc, crc32.IEEETable, mirrored[:n]), rest[n:]
		}
	}
	return strconv.FormatUint(uint64(bits.Reverse32(crc)), 10) + "." + strconv.Itoa(len(data))
}

// Function is shell code that defines sum_input, which sets sum to what [Of] gives for its stdin.
const Function = `sum_input() { sum=$(cksum) && sum=${sum%%[!0-9]*}.${sum##*[!0-9]}; }` + "\n"
