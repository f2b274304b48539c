package route

import (
	"os"
	"path/filepath"
	"time"
)

// Since 9.8, sshd penalises each login that is given up, and a few of them lock
// the client's address out. So a switch to the system's ssh is remembered: a
// file, named after the route's key, holds the reason.
const (
	switchPrefix = "switch1-" // the digit is the format's version
	// switchLife is how long it takes before the native transport gets another try.
	switchLife = 24 * time.Hour
)

// switchFile is empty if there is nowhere to remember a switch, or nothing to switch to.
func (r *Route) switchFile() string {
	if r.RunDir == "" || r.SSH == "" {
		return ""
	}
	return filepath.Join(r.RunDir, switchPrefix+r.Digest[:32])
}

// rememberSwitch ignores a failure to write, which only costs another native try.
func (r *Route) rememberSwitch(why string) {
	if file := r.switchFile(); file != "" {
		_ = os.WriteFile(file, []byte(why), 0o600)
	}
}

// earlierSwitch returns why a recent dial of this route had to switch, or "".
func (r *Route) earlierSwitch() string {
	file := r.switchFile()
	if !isRecent(file) {
		return ""
	}
	why, _ := os.ReadFile(file)
	if len(why) == 0 {
		return ""
	}
	return "last time, " + string(why)
}

// isRecent reports whether file was written within switchLife.
func isRecent(file string) bool {
	if file == "" {
		return false
	}
	info, err := os.Stat(file)
	return err == nil && time.Since(info.ModTime()).Abs() <= switchLife
}
