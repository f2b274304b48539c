package launch

import "testing"

func TestPredicts(t *testing.T) {
	on, off := new(true), new(false)
	for name, tc := range map[string]struct {
		flag, key   *bool
		byAid, want bool
	}{
		"aid":                 {byAid: true, want: true},
		"aid, key off":        {key: off, byAid: true},
		"aid, flag off":       {flag: off, key: on, byAid: true},
		"aid, flag over key":  {flag: on, key: off, byAid: true, want: true},
		"dl":                  {},
		"dl, key on":          {key: on},
		"dl, flag over a key": {flag: on, key: off, want: true},
	} {
		if got := predicts(tc.flag, tc.key, tc.byAid); got != tc.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
