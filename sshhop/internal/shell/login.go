package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"aid/sshhop/environ"
	"aid/sshhop/shellword"
)

// Login is what an interactive login adds to the bare state of a session.
// It is kept as a difference, so that it fits every session on the host.
type Login struct {
	Set, Unset []string
	// Perishable is like Set, for variables that name a process, a socket, or a file
	// that was not seen to outlive the login's shell. A launch sets each only if
	// that still exists, since it may have ended with the probe.
	Perishable []string
	// Limits holds the umask and ulimit commands that give the login's limits.
	Limits []string
	Hooks  Hooks
	Files  Files
	// Names lists the shell's aliases and functions as the shell does. See Lookup.
	Names string
	// Shell, Path and Home are the values of SHELL, PATH and HOME after the login.
	Shell, Path, Home string
	// ClaimDir is a private folder for Launch.Claim, if one could be made.
	ClaimDir string
	// Trouble says why the start-up files could not be read in full.
	Trouble  string
	TimedOut bool
}

// Hooks says which tools set variables whenever the user's shell enters a directory.
type Hooks struct{ Direnv, Mise bool }

// Files are the start-up files as a probe found them. With these a launch can tell
// that its Login is out of date, without running any of them.
type Files struct {
	// Stamp is a file that was made as the probe ended, or "" if none could be.
	Stamp           string
	Present, Absent []string
}

// Login compares the two states in a probe's answers.
func (p Probe) Login(stdout, stderr []byte, trouble string) Login {
	bare, full := p.environ(stderr, bareEnv), p.environ(stdout, loginEnv)
	if len(full) == 0 {
		full = maps.Clone(bare)
	}
	forgetProbe(full, bare)
	// /etc/profile may drop what a container's image put on the PATH.
	extra := strings.Split(bare["PATH"], ":")
	if trouble != "" && bare["HOME"] != "" {
		extra = append(extra, bare["HOME"]+"/.local/bin")
	}
	if path := full["PATH"]; path != "" {
		for _, dir := range extra {
			if dir != "" && !slices.Contains(strings.Split(path, ":"), dir) {
				path += ":" + dir
			}
		}
		full["PATH"] = path
	}

	facts, lasts := p.facts(stdout, loginFacts), p.facts(stdout, lasting)
	login := Login{
		Shell: full["SHELL"], Path: full["PATH"], Home: full["HOME"], Trouble: trouble,
		Limits: limitCommands(p.facts(stderr, bareFacts), facts), Files: p.files(stdout),
	}
	login.ClaimDir, _ = p.part(stderr, claimDir)
	login.Names, _ = p.part(stdout, names)
	login.Hooks = hooksIn(login.Names)
	for _, name := range slices.Sorted(maps.Keys(full)) {
		value := full[name]
		switch old, ok := bare[name]; {
		case ok && old == value:
		case facts[name] == "exists" && lasts[name] == "" && name != "PATH", strings.HasSuffix(name, "_PID") && isNumber(value):
			login.Perishable = append(login.Perishable, name+"="+value)
		default:
			login.Set = append(login.Set, name+"="+value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(bare)) {
		if _, ok := full[name]; !ok {
			login.Unset = append(login.Unset, name)
		}
	}
	return login
}

func (p Probe) environ(answer []byte, name string) map[string]string {
	text, _ := p.part(answer, name)
	env := map[string]string{}
	for entry := range strings.SplitSeq(text, "\x00") {
		name, value, _ := strings.Cut(entry, "=")
		switch name {
		case "_", "PWD", "OLDPWD", "SHLVL", "TERM", "LINES", "COLUMNS", "GPG_TTY", "SSH_TTY", "DL_DUMP", "DL_FACTS", "DL_ASK", "DL_SHELL", "DL_PATHS":
			// These describe the probe, not the user.
		default:
			if environ.IsName(name) {
				env[name] = value
			}
		}
	}
	return env
}

// forgetProbe undoes the variables that name the probe's terminal, whose name will be
// given to another, and those with which probe.sh keeps multiplexers away.
func forgetProbe(full, bare map[string]string) {
	for name, value := range full {
		if value == "/dev/null/dl" || name == "TMUX_TMPDIR" && value == "/dev/null" ||
			strings.HasPrefix(value, "/dev/pts/") || strings.HasPrefix(value, "/dev/ttys") {
			delete(full, name)
			if old, ok := bare[name]; ok {
				full[name] = old
			}
		}
	}
}

// facts reads a part whose lines each hold a key and a value.
func (p Probe) facts(answer []byte, name string) map[string]string {
	text, _ := p.part(answer, name)
	facts := map[string]string{}
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) == 2 {
			facts[words[0]] = words[1]
		}
	}
	return facts
}

// limitCommands returns the commands that turn the limits of bare into those of full.
// Both were read by the sh that will run them, so its letters and units apply.
func limitCommands(bare, full map[string]string) (commands []string) {
	changed := func(key string) bool {
		return full[key] != bare[key] && (full[key] == "unlimited" || isNumber(full[key]))
	}
	if changed("umask") {
		commands = append(commands, "umask "+full["umask"])
	}
	for letter := range strings.SplitSeq("cdflmnpstuv", "") {
		hard, soft := "H"+letter, "S"+letter
		if changed(hard) {
			// This sets both, as a hard limit cannot go below the soft one.
			commands = append(commands, "ulimit -"+letter+" "+full[hard])
		}
		if changed(hard) || changed(soft) {
			commands = append(commands, "ulimit -S -"+letter+" "+shellword.Quote(full[soft]))
		}
	}
	return commands
}

func isNumber(text string) bool {
	_, err := strconv.ParseUint(text, 10, 64)
	return err == nil
}

func (p Probe) files(stdout []byte) Files {
	text, _ := p.part(stdout, files)
	stamp, list, _ := strings.Cut(text, "\n")
	found := Files{Stamp: stamp}
	for line := range strings.SplitSeq(list, "\n") {
		if path, ok := strings.CutPrefix(line, "+"); ok {
			found.Present = append(found.Present, path)
		} else if path, ok := strings.CutPrefix(line, "-"); ok {
			found.Absent = append(found.Absent, path)
		}
	}
	return found
}
