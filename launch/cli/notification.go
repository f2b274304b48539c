package cli

import (
	"fmt"
	"hash/crc32"
	"strings"
)

// Bell rings the terminal's bell.
const Bell = "\a"

// maxNotified is how many characters a notification's title or text may have.
const maxNotified = 200

// A notifier spells a notification in one terminal's way.
type notifier func(title, text string) string

// osc9 has no title. Its prefix keeps a text such as "4;1" from being taken for a report of progress.
func osc9(title, text string) string { return "\x1b]9;dl: " + title + ": " + text + "\x1b\\" }

// osc777 has no way to escape its separator.
func osc777(title, text string) string {
	return "\x1b]777;notify;" + strings.ReplaceAll(title, ";", ",") + ";" + strings.ReplaceAll(text, ";", ",") + "\x1b\\"
}

// osc99 joins its two parts by an id. A later notification with the same title takes the place of this one.
func osc99(title, text string) string {
	id := crc32.ChecksumIEEE([]byte(title))
	return fmt.Sprintf("\x1b]99;i=dl%x:d=0;%s\x1b\\\x1b]99;i=dl%x:d=1:p=body;%s\x1b\\", id, title, id, text)
}

// notifierOf returns nil for a terminal that is not known to have notifications.
func notifierOf(getenv func(string) string) notifier {
	terminals := []struct {
		// name is part of TERM, TERM_PROGRAM or LC_TERMINAL. variable is one that the terminal sets, and that tmux leaves alone.
		name, variable string
		notifier       notifier
	}{
		{"kitty", "KITTY_WINDOW_ID", osc99},
		{"ghostty", "GHOSTTY_RESOURCES_DIR", osc777},
		{"wezterm", "WEZTERM_PANE", osc777},
		{"iterm", "ITERM_SESSION_ID", osc9},
		{"warp", "", osc9},
		{"foot", "", osc777},
		{"rxvt", "", osc777},
		{"konsole", "KONSOLE_VERSION", osc777},
		{"vte", "VTE_VERSION", osc777},
	}
	// The names come first, since the other variables may be left from a terminal that started this one.
	for _, named := range []string{"TERM", "TERM_PROGRAM", "LC_TERMINAL"} {
		for _, t := range terminals {
			if strings.Contains(strings.ToLower(getenv(named)), t.name) {
				return t.notifier
			}
		}
	}
	for _, t := range terminals {
		if t.variable != "" && getenv(t.variable) != "" {
			return t.notifier
		}
	}
	return nil
}

// Notification returns what makes the terminal show a notification on the desktop, or "" if it is not known to.
// The title and the text may come from a workspace.
func Notification(getenv func(string) string, title, text string) string {
	spell := notifierOf(getenv)
	if spell == nil {
		return ""
	}
	clean := func(text string) string {
		return fmt.Sprintf("%.*s", maxNotified, strings.Join(strings.Fields(Printable(text)), " "))
	}
	sequence := spell(clean(title), clean(text))
	if getenv("TMUX") != "" {
		return "\x1bPtmux;" + strings.ReplaceAll(sequence, "\x1b", "\x1b\x1b") + "\x1b\\"
	}
	return sequence
}
