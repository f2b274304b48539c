// Package git holds the git work that is done inside a workspace, as POSIX
// shell, so that each job is one round trip wherever the workspace is. The jobs
// that take and land a snapshot run on this machine too.
//
// A job is a shell function, which answers and fails as package remote describes.
package git

import (
	"context"
	"embed"
	"io"
	"slices"
	"strings"

	"aid/launch/internal/remote"
	"aid/sshhop/shlib"
)

//go:embed *.sh
var sources embed.FS

// job is a shell function and the files that it needs besides common.sh.
type job struct {
	function string
	files    []string
}

var (
	placeFiles  = []string{"lock.sh", "root.sh", "place.sh", "users.sh"}
	guardFiles  = []string{"vet.sh", "snapshot.sh", "unsaved.sh", "unsaved_files.sh", "unsaved_commits.sh", "unsaved_lfs.sh"}
	keepFiles   = []string{"keep_list.sh", "keep.sh"}
	removeFiles = slices.Concat(placeFiles, guardFiles, keepFiles, []string{"remove.sh"})

	findJob    = job{"find_folder", placeFiles}
	readyJob   = job{"ready", []string{"root.sh", "ready.sh"}}
	ensureJob  = job{"ensure", slices.Concat(placeFiles, []string{"branch.sh", "carry.sh", "ensure.sh"})}
	removeJob  = job{"remove", removeFiles}
	discardJob = job{"discard", removeFiles}
	forgetJob  = job{"forget", removeFiles}
	surveyJob  = job{"survey", slices.Concat(guardFiles, keepFiles, []string{"root.sh", "users.sh"})}
)

func (j job) script() string {
	var script strings.Builder
	if slices.Contains(j.files, "lock.sh") || slices.Contains(j.files, "users.sh") {
		script.WriteString(shlib.Process())
	}
	for _, name := range slices.Concat([]string{"common.sh"}, j.files) {
		text, err := sources.ReadFile(name)
		if err != nil {
			panic(err) // the names are constants
		}
		script.Write(text)
	}
	return remote.FailFunction + shlib.Compact(script.String()) + j.function + ` "$@"` + "\n"
}

// with returns the job with some variables of unsaved.sh turned on.
func (j job) with(variables ...string) job {
	for _, name := range variables {
		j.function = name + "=yes; " + j.function
	}
	return j
}

func (j job) command(args ...string) remote.Command {
	return remote.Script(JobName, j.script(), args...)
}

// JobName is the $0 of a script that takes locks. lock.sh knows a live job by it.
const JobName = "dl-git"

// LockFunctions returns those of lock.sh, for another package's script. That must define say and fail.
func LockFunctions() string {
	text, _ := sources.ReadFile("lock.sh") // it is embedded
	return shlib.Process() + string(text)
}

// run returns as much of the answer as the job gave, even if it then failed.
func (j job) run(ctx context.Context, r remote.Runner, args ...string) (answer, error) {
	out, err := remote.Output(ctx, r, j.command(args...))
	return parseAnswer(out), err
}

// feed runs a job whose input comes from write, and returns its answer.
func (j job) feed(ctx context.Context, r remote.Runner, write func(io.Writer) error, args ...string) (string, error) {
	s := remote.Start(ctx, r, j.command(args...))
	defer s.Close()
	return s.Feed(write)
}

// download runs a job that reads input, and gives store its answer and the data that follows.
func (j job) download(ctx context.Context, r remote.Runner, input string, store Store, args ...string) (found State, _ error) {
	err := remote.Talk(ctx, r, j.command(args...), func(s *remote.Stream) error {
		s.Finish(strings.NewReader(input))
		text, err := s.Answer()
		if found = parseAnswer(text).state; err != nil {
			return err
		}
		return store(found, s)
	})
	return found, err
}

// answer is all that a job can say.
type answer struct {
	checkout Checkout
	removal  Removal
	state    State
	// toKeep is Findings.ToKeep.
	toKeep []string
}

func parseAnswer(out string) answer {
	var a answer
	for key, text := range remote.Fields(out) {
		first, rest, _ := strings.Cut(text, " ")
		switch key {
		case "dir":
			a.checkout.Dir, a.state.Dir = text, text
		case "top":
			a.checkout.Top = text
		case "made":
			a.checkout.Made = true
		case "from":
			a.checkout.BranchedFrom = text
		case "note":
			a.checkout.Notes = append(a.checkout.Notes, text)
			a.removal.Notes, a.state.Notes = a.checkout.Notes, a.checkout.Notes
		case "unsaved":
			a.removal.Unsaved = append(a.removal.Unsaved, Work{Kind: Kind(first), Item: rest})
		case "user":
			a.removal.Users = append(a.removal.Users, Process{ID: first, Name: rest})
		case "keeps":
			a.removal.Keeps = text
		case "keep":
			a.toKeep = append(a.toKeep, strings.ReplaceAll(text, "\x01", "\n"))
		case "kept":
			a.removal.KeptIn = text
		case "left":
			a.removal.Left = text
		default:
			a.state.read(key, text)
		}
	}
	return a
}
