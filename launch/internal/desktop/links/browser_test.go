package links

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestChoiceOfBrowser(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"open", "xdg-open", "rundll32.exe", "firefox", "My Browser"} {
		if err := os.WriteFile(filepath.Join(bin, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ goos, env, want string }{
		{"darwin", "", "BIN/open|LINK"},
		{"linux", "DISPLAY=:0", "BIN/xdg-open|LINK"},
		{"linux", "WAYLAND_DISPLAY=wayland-0", "BIN/xdg-open|LINK"},
		{"linux", "DISPLAY=:0,WSL_DISTRO_NAME=Debian", "BIN/rundll32.exe|url.dll,FileProtocolHandler|LINK"},
		{"linux", "", ""},
		{"linux", "BROWSER=firefox", "BIN/firefox|LINK"},
		{"darwin", "BROWSER=missing::firefox --new-tab", "BIN/firefox|--new-tab|LINK"},
		{"linux", "BROWSER=BIN/My Browser", "BIN/My Browser|LINK"},
		{"linux", "BROWSER=BIN/firefox %s --kiosk", "BIN/firefox|LINK|--kiosk"},
		{"linux", "BROWSER=firefox --app=%s", "BIN/firefox|--app=LINK"},
		{"linux", "BROWSER=firefox --profile BIN/work", "BIN/firefox|--profile|BIN/work|LINK"},
		{"linux", "BROWSER=BIN/missing:firefox", "BIN/firefox|LINK"},
		{"linux", "DISPLAY=:0,BROWSER=BIN/missing", ""},
	} {
		b, err := findBrowser(strings.Split(strings.ReplaceAll("PATH=BIN,"+c.env, "BIN", bin), ","), c.goos)
		got := ""
		if !errors.Is(err, errNoBrowser) {
			got = strings.ReplaceAll(strings.Join(b.command("LINK"), "|"), bin, "BIN")
		}
		if got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.goos, c.env, got, c.want)
		}
	}
}

func TestBrowserThatFailsIsAnError(t *testing.T) {
	err := browser{argv: []string{filepath.Join(t.TempDir(), "firefox")}}.open(outside)
	if err == nil || !strings.HasPrefix(err.Error(), "firefox failed: ") {
		t.Errorf("got %v", err)
	}
}

func TestBrowserThatStaysHasSucceeded(t *testing.T) {
	// This one runs until the test's folder is removed.
	b := browser{argv: []string{"/bin/sh", "-c", `while [ -d "$0" ]; do sleep 0.1; done; exit 1`, t.TempDir()}}
	if err := b.open(outside); err != nil {
		t.Error(err)
	}
}
