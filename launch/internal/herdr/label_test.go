package herdr

import (
	"math/rand/v2"
	"strings"
	"testing"

	"aid/agents"
)

func TestShortPlace(t *testing.T) {
	for want, subject := range map[string]Subject{
		"claude box":                       {Host: "box", Dir: "~"},
		"claude api@box":                   {Host: "box", Dir: "src/api/", Session: "claude"},
		"claude-2 api@box":                 {Host: "box", Dir: "api", Session: "claude-2"},
		"claude review feat/x api@box":     {Host: "box", Dir: "api", Session: "review", Branch: "feat/x"},
		"claude login api@box.example.com": {Host: "box.example.com", Dir: "api", Branch: "feature/auth/login"},
		"claude fix-…tests api@box":        {Host: "box", Dir: "api", Branch: "fix-the-login-tests"},
		"claude api@build-12":              {Host: "build-12.corp.example.com", Dir: "api"},
		"claude api@192.….0.17":            {Host: "192.168.0.17", Dir: "api"},
		"claude 日本…名前@box":                 {Host: "box", Dir: "日本語の長い名前"},
	} {
		subject.Agent = "claude"
		if got := subject.short(); got != want {
			t.Errorf("%+v: got %q, want %q", subject, got, want)
		}
	}
}

func TestElideKeepsEmojiWhole(t *testing.T) {
	const heart, thumb = "❤\ufe0f", "👍\U0001F3FD"
	for width, want := range map[int]string{5: thumb + "…" + heart, 8: thumb + heart + thumb + heart} {
		if got := elide(thumb+heart+thumb+heart, width); got != want {
			t.Errorf("in %d columns: got %q, want %q", width, got, want)
		}
	}
}

// However long the names are, the last characters of both show in the sidebar.
func TestShortPlaceFits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := []rune("ab-_é語")
	name := func(end string) string {
		var b strings.Builder
		for range random.IntN(40) {
			b.WriteRune(letters[random.IntN(len(letters))])
		}
		return b.String() + end
	}
	for range 2000 {
		subject := Subject{Agent: "opencode", Dir: name("X"), Host: name("Y")}
		if got := subject.short(); columns(got) > sidebarColumns || !strings.Contains(got, "X@") || !strings.HasSuffix(got, "Y") {
			t.Fatalf("%+v: got %q", subject, got)
		}
	}
}

func TestLabel(t *testing.T) {
	subject := Subject{Title: "box\n(x)", Agent: "claude", Host: "box"}
	offline := verdict{agents.Idle, "offline and more"}
	for _, tc := range []struct {
		pane paneInfo
		v    verdict
		want label
	}{
		{paneInfo{}, verdict{}, label{title: "box (x)"}},
		{paneInfo{name: "mine"}, verdict{}, label{}},
		{paneInfo{agent: "a"}, verdict{}, label{agent: "a", title: "box (x)", sidebar: "claude box"}},
		{paneInfo{agent: "a", name: "mine", agentName: "bob"}, verdict{}, label{}},
		{
			paneInfo{agent: "a", name: "mine", agentName: "bob"}, offline,
			label{agent: "a", sidebar: "offline · bob", state: agents.Idle, stateText: "offline and more"},
		},
	} {
		if got := subject.label(tc.pane, tc.v); got != tc.want {
			t.Errorf("%+v: got %+v, want %+v", tc.pane, got, tc.want)
		}
	}
}
