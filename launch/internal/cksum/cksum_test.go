package cksum

import (
	"bytes"
	"math/rand/v2"
	"os/exec"
	"testing"
)

func TestAgreesWithTheProgram(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for _, size := range []int{0, 1, 255, 256, 4096, 4097, 70000} {
		data := make([]byte, size)
		_, _ = random.Read(data)
		sh := exec.Command("sh", "-c", Function+`sum_input; printf %s "$sum"`)
		sh.Stdin = bytes.NewReader(data)
		if want, err := sh.Output(); err != nil || Of(data) != string(want) {
			t.Errorf("%d bytes: got %s, want %s (%v)", size, Of(data), want, err)
		}
	}
}
