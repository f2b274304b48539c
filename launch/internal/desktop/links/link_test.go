package links

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"unicode"
)

func TestBadLinksAreRefusedWithTheReason(t *testing.T) {
	for text, want := range map[string]string{
		"http://far.test/\x1b[2J":    "control character",
		"http://local\thost/":        "control character",
		"http://far.test/\xff":       "not UTF-8",
		"http://far.test@localhost/": "user name",
		"http://localhost:0/":        "port",
		"http://localhost:65536/":    "port",
		"http://localhost:+80/":      "port",
		// The relay cuts a link at this length, and what is left of one must not open.
		outside + strings.Repeat("a", 16000-len(outside)): "over 15 KiB",
	} {
		if _, err := parseLink(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %q", text, err, want)
		}
	}
}

// A link that is accepted is written in a form that reads the same again, also to package url.
func TestAcceptedLinksHaveOneReading(t *testing.T) {
	pieces := []string{
		"localhost", "Far", "test", "127", "0x7f", "0", "1", "010", "3000", ".", ".", ":", "[", "]", "[::1]", "[::ffff:1.2.3.4]",
		"/", "?", "#", "@", `\`, " ", `"`, "%2e", "\n", "é", "。", "-", "_", "http://", "?redirect_uri=", "&",
	}
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 50_000 {
		text := []string{"http://", "HTTPS://", "http:", ""}[random.IntN(4)]
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		l, err := parseLink(text)
		if err != nil {
			continue
		}
		accepted++
		written := l.String()
		if again, err := parseLink(written); err != nil || again != l {
			t.Fatalf("%q is written as %q, which reads as %v, %v", text, written, again, err)
		}
		u, err := url.Parse(written)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.Hostname() != strings.Trim(l.host(), "[]") {
			t.Fatalf("%q is written as %q, which package url reads as %#v, %v", text, written, u, err)
		}
		if strings.ContainsFunc(written, unicode.IsSpace) {
			t.Fatalf("%q is written as %q, with a space", text, written)
		}
		if found, err := l.callbacks(); (found != nil || err != nil) && !strings.Contains(text, "?") {
			t.Fatalf("%q has no callback, but got %v, %v", text, found, err)
		}
	}
	if accepted < 1000 {
		t.Errorf("only %d links were accepted", accepted)
	}
}

func TestEverySpellingOfAnIPv4AddressIsRead(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	spell := func(n uint32) string {
		return fmt.Sprintf([]string{"%d", "0%o", "000%o", "0x%x", "0X00%X"}[random.IntN(5)], n)
	}
	for range 10_000 {
		n := random.Uint32() >> random.IntN(32)
		octets := binary.BigEndian.AppendUint32(nil, n)
		host, separate := "", random.IntN(4)
		for _, octet := range octets[:separate] {
			host += spell(uint32(octet)) + "."
		}
		host += spell(n&(^uint32(0)>>(8*separate))) + strings.Repeat(".", random.IntN(2))
		if l, err := parseLink("http://" + host); err != nil || l.addr != netip.AddrFrom4([4]byte(octets)) {
			t.Fatalf("%s: got %v, %v, want %v", host, l, err, octets)
		}
	}
}
