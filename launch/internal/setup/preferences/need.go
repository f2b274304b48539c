package preferences

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"aid/launch/internal/agentpath"
	"aid/launch/internal/fault"
	"aid/launch/internal/plan"
	"aid/launch/internal/remote"
	"aid/launch/internal/textfile"
	"aid/sshhop"
	"aid/sshhop/shellword"
	"aid/sshhop/shlib"
)

var (
	//go:embed folders.sh
	foldersScript string
	//go:embed merge.sh
	mergeScript string
)

// Launch is a launch's need that its agent have the Set.
type Launch struct {
	Set *Set
	// Dir and Container are words of sh for the paths there of those folders of the Checkout. Each may be empty.
	Dir, Container string

	Hop *sshhop.Hop
	// Label names the workspace to the user.
	Label string
	// OnFailure, if it is set, is given the error if the user's own settings file cannot be merged. It must keep the agent from starting.
	OnFailure func(error)

	failed bool
}

// Need returns it for a launch of argv. Its Setup must be the first to change the arguments.
func (l *Launch) Need(argv []string) plan.Need {
	s, need := l.Set, plan.Need{Kind: plan.Settings}
	command := s.row.Command
	switch {
	case len(s.settings) == 0 || !slices.Equal(argv[:min(len(command), len(argv))], command):
	case s.row.Preferences.Flag == "":
		need.Setup = l.addEach()
	case s.own.file == "":
		doc, _ := s.merged(s.own.inline, "") // Read has tried it
		need.Setup = l.setFlag(argv, fillSlots(singleQuote(doc), `'"$dl_folder_pattern"'`, `'"$dl_checkout_pattern"'`, `'"$dl_container_pattern"'`))
		if !hasNoSlot(doc) {
			need.Setup = l.findFolders() + need.Setup
		}
	default:
		need.Setup = l.findMerged() + l.setFlag(argv, `"$dl_merged"`)
		if !l.failed {
			need.Verify, need.Mend = l.findMerged()+`[ -f "$dl_merged" ] || `+plan.Settings.Decline(), l.mergeFile
		}
	}
	return need
}

// Report returns the script that warns of the keys that the agent has refused. It must follow all that change the arguments.
// What a Setup prints is dropped as start-up noise, so the command itself has to print it.
func (l *Launch) Report() plan.Script {
	if l == nil || len(l.Set.settings) == 0 || len(l.Set.row.Preferences.Check) == 0 {
		return plan.Script{}
	}
	return plan.Script{Setup: `[ -z "${dl_dropped-}" ] || set -- /bin/sh -c 'printf %s "$0" >&2; exec "$@"' "$dl_dropped" "$@"`}
}

// singleQuote quotes text for sh in a way that lets a slot in it be replaced.
func singleQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// setFlag returns shell code that gives the row's Flag a value, which is a word of sh, in place of the user's last.
func (l *Launch) setFlag(argv []string, value string) string {
	flag, n := l.Set.row.Preferences.Flag, len(l.Set.row.Command)
	_, from, to := lastUse(argv, flag)
	if from < n {
		from, to = n, n
	}
	return fmt.Sprintf("shift %d\nset -- %s %s \"$@\"", to, shellword.Line(append(slices.Clone(argv[:from]), flag)), value)
}

// addEach returns shell code that puts the words for each setting after the command. It passes over a
// key that the user's profile there sets, and one that the row's Check shows this version to refuse.
func (l *Launch) addEach() string {
	s, p := l.Set, l.Set.row.Preferences
	var adds strings.Builder
	var unsure []string
	for _, one := range slices.Backward(s.settings) {
		words, _ := s.words(one)
		if len(words) == 0 {
			continue
		}
		add := "set -- " + shellword.Line(words) + ` "$@"`
		if text, _ := one.value.(string); len(p.Check) > 0 && !slices.Contains(one.Sure, "*") && !slices.Contains(one.Sure, text) {
			unsure = append(unsure, words...)
			warning := fmt.Sprintf("dl: warning: %s in %s does not take your %s, so it starts without\n", s.row.Name, l.Label, one.key())
			add = fmt.Sprintf(`if [ -z "$dl_refused" ] || dl_takes %s; then %s; else dl_dropped=$dl_dropped%s; fi`, shellword.Line(words), add, singleQuote(warning))
		}
		if s.own.profile != "" {
			names := slices.DeleteFunc(append(slices.Clone(one.Unless), one.names[len(one.names)-1]), func(name string) bool { return !isMadeOf(name, "_") })
			add = fmt.Sprintf(`LC_ALL=C command -p grep -Eqs %s "$dl_folder"/%s || %s`,
				shellword.Quote(`^([^#]*[^[:alnum:]_#])?(`+strings.Join(names, "|")+`)["']?[[:space:]]*=`), shellword.Quote(s.own.profile+p.Profiles.Suffix), add)
		}
		adds.WriteString(add + "\n")
	}
	command, code := shellword.Line(s.row.Command), "dl_dropped=\n"+agentpath.Assign("dl_folder", s.row.Folder)
	if len(unsure) > 0 {
		// A version that fails the check with no keys too is so old that it ignores unknown ones.
		code += fmt.Sprintf("dl_takes() { %s \"$@\" %s </dev/null >/dev/null 2>&1; }\ndl_refused=\ndl_takes %s || ! dl_takes || dl_refused=yes\n",
			command, shellword.Line(p.Check), shellword.Line(unsure))
	}
	return fmt.Sprintf("%sshift %d\n%sset -- %s \"$@\"", code, len(s.row.Command), &adds, command)
}

// findFolders returns shell code that sets dl_folder, and the variables for which the slots stand.
func (l *Launch) findFolders() string {
	return agentpath.Assign("dl_folder", l.Set.row.Folder) + "dl_checkout=" + l.Dir + "\ndl_container=" + l.Container + "\n" + shlib.Compact(foldersScript)
}

// findMerged returns shell code that reads the user's settings file there, and sets dl_merged to where its
// merged copy belongs. That name changes with all that the copy is made from.
func (l *Launch) findMerged() string {
	mine, _ := l.Set.merged(nil, "")
	digest := sha256.Sum256([]byte(mine))
	return l.findFolders() + fmt.Sprintf("dl_find_merged %s %x\n", shellword.Quote(l.Set.own.file), digest[:8])
}

// mergeFile writes that copy. It is a file, and no argument, since the user's may hold secrets.
func (l *Launch) mergeFile(ctx context.Context, r plan.Refusal) error {
	cmd := r.Plan.Command()
	at := remote.Like(l.Hop, cmd)
	err := remote.Talk(ctx, at, remote.FileScript(l.findMerged()+mergeScript), l.merge)
	if err == nil || fault.StageOf(err) != "" || ctx.Err() != nil {
		return err
	}
	err = fault.New(fault.NoLaunch, "cannot add your preferences to %s in %s: %w", list([]string{l.Set.own.file}), l.Label, err).WithHint(noSetupHint)
	if l.OnFailure == nil {
		return err
	}
	l.failed = true
	l.OnFailure(err)
	return nil
}

// merge is this side of merge.sh.
func (l *Launch) merge(script *remote.Stream) error {
	var fields []string
	for range 5 {
		field, err := readField(script)
		if err != nil {
			return err
		}
		fields = append(fields, field)
	}
	file, folder, checkout, container := fields[0], fields[1], fields[2], fields[3]
	text, err := textfile.ReadFrom(strings.NewReader(fields[4]))
	if err != nil {
		return err
	}
	theirs, err := parse(".json", text)
	if err != nil {
		return err
	}
	doc, err := l.Set.merged(theirs, path.Dir(file))
	if err != nil {
		return err
	}
	doc = fillSlots(doc, asPattern(folder), asPattern(checkout), asPattern(container))
	script.Finish(strings.NewReader(fmt.Sprintf("%d\n%s", len(doc), doc)))
	_, err = script.Line()
	return err
}

// readField reads up to a NUL.
func readField(from io.ByteReader) (string, error) {
	var field []byte
	for len(field) <= maxFile {
		b, err := from.ReadByte()
		if err != nil || b == 0 {
			return string(field), err
		}
		field = append(field, b)
	}
	return "", errors.New("it is over the limit of 1 MiB")
}

const maxFile = 1 << 20
