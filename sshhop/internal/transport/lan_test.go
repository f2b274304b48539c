package transport

import "testing"

func TestNoRouteHint(t *testing.T) {
	for host, onLAN := range map[string]bool{
		"192.168.1.20": true, "10.0.0.5": true, "172.16.0.1": true, "fe80::1%en0": true, "fd00::1": true, "::ffff:10.0.0.5": true,
		"nas": true, "Nas.Local.": true, "nas.lan": true, "nas.home.arpa": true,
		"203.0.113.7": false, "100.64.0.1": false, "127.0.0.1": false, "2001:db8::1": false, "box.example.com": false,
	} {
		if hint := NoRouteHint("darwin", host); (hint != "") != onLAN {
			t.Errorf("%s on macOS: got %q", host, hint)
		}
		if hint := NoRouteHint("linux", host); hint != "" {
			t.Errorf("%s on Linux: got %q", host, hint)
		}
	}
}
