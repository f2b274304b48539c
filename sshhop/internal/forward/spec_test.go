package forward

import (
	"strings"
	"testing"

	"aid/sshhop/internal/transport"
)

func TestParse(t *testing.T) {
	type at = transport.Endpoint
	t.Chdir("/")
	for spec, want := range map[string][2]at{
		"80:web:8080":             {{Host: "localhost", Port: 80}, {Host: "web", Port: 8080}},
		":80:web:8080":            {{Host: "*", Port: 80}, {Host: "web", Port: 8080}},
		"3000":                    {{Host: "localhost", Port: 3000}, {Host: "localhost", Port: 3000}},
		"*:80:/s":                 {{Host: "*", Port: 80}, {Path: "/s"}},
		"[::1]:80:[fe80::1]:8080": {{Host: "::1", Port: 80}, {Host: "fe80::1", Port: 8080}},
		`./a b:/c\:d`:             {{Path: "/a b"}, {Path: "/c:d"}},
		"/s:web:8080":             {{Path: "/s"}, {Host: "web", Port: 8080}},
	} {
		got, err := Parse(spec, false)
		if err != nil || got.Listen != want[0] || got.Target != want[1] {
			t.Errorf("Parse(%q) = %+v, %v; want %+v", spec, got, err, want)
		}
	}
	for _, spec := range []string{
		"", "0", "65536", "80:81", "/s", "web:80", "0:web:80", "80:web:65536", "80::81", "x:web:80", "a:b:80:web:80",
		"80:/s:81", "80:a b:81", "/" + strings.Repeat("long", 30) + ":/s",
	} {
		if got, err := Parse(spec, false); err == nil {
			t.Errorf("Parse(%q) = %+v, want an error", spec, got)
		}
	}
}

// FuzzSpec checks that ssh is handed the forward that the user wrote.
func FuzzSpec(f *testing.F) {
	for _, spec := range []string{"80:web:8080", "[::1]:80:/s", `/a\:b:/c\\d`, ":1:[::]:2", `1:a\\:2`, `\[/:/`} {
		f.Add(spec, true)
	}
	f.Fuzz(func(t *testing.T, spec string, remote bool) {
		first, err := Parse(spec, remote)
		if err != nil {
			return
		}
		if again, err := Parse(Spec(first), remote); err != nil || again != first {
			t.Errorf("%q is %+v, but its spelling %q is %+v, %v", spec, first, Spec(first), again, err)
		}
	})
}
