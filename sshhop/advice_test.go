package sshhop

import "testing"

func TestSignAcrossWrites(t *testing.T) {
	const text = "a first line, which is longer than all that the watcher keeps of it\naccess denied\n"
	for cut := range len(text) {
		w := signWatcher{signs: []string{"access denied"}}
		_, _ = w.Write([]byte(text[:cut]))
		_, _ = w.Write([]byte(text[cut:]))
		if !w.take() || w.take() {
			t.Errorf("cut at %d: the sign was not reported once", cut)
		}
	}
}
