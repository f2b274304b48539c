package holder

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/plan"
	"aid/launch/internal/remote"
	"aid/sshhop"
	"aid/sshhop/shellword"
	"aid/sshhop/shlib"
)

var (
	//go:embed open.sh
	openScript string
	//go:embed open_setup.sh
	openSetup string
)

// codeChooseAgain is open.sh's failure if things are not as dl expected.
const codeChooseAgain remote.Code = "choose-again"

// Opening is a request to return to a session or to start one, and then to attach to it.
//
// Listing the sessions first would cost a round trip. So dl chooses among those that it
// knows of, and sends along what its choice depends on. The workspace checks that, and
// either goes ahead or answers with a listing, from which dl chooses again.
type Opening struct {
	// Holders are all that a listing may need.
	Holders Set
	// Plan is what a new session would run. It is refused as a plain launch would be. It is nil for dl attach.
	Plan *plan.Plan
	// Dir is where that is expected to start, or "" if that is not known.
	Dir string
	// Guess is nil if dl has just listed the sessions, and has found none to return to.
	Guess *Guess
	// Record describes a new session, less its directory. With Numbered, a number
	// is added to its name if that is taken.
	Record   Record
	Numbered bool
	// Attachment is for the session, whichever that turns out to be. With Detached it gives only the Identity.
	Attachment Attachment
	Detached   bool
}

// Guess is a choice that was made without a fresh listing.
type Guess struct {
	// Back is the session to return to if it still runs, or the zero value.
	Back Session
	// Among, unless it is empty, must have every session that there is.
	Among []Session
	// Rivals means that the line may mean a session that dl does not know of. Before a new one
	// starts, each that has a like name and the same directory must be among Passed, by its id.
	Rivals bool
	Passed []string
}

// Creation is a holder's way to start a session. The zero value starts none.
type Creation struct {
	// Holder is the holder's name.
	Holder string
	// Script defines the function that Call calls. See open.sh for what that has to do.
	Script string
	Call   []string
	// Explain returns the error for a failure with one of that function's own codes, and nil for any other.
	Explain func(*remote.Error) error
}

// Opened is what came of an Opening.
type Opened struct {
	// Session has no ID if dl must choose again.
	Session Session
	// Dir is where the command would start.
	Dir string
	// Sessions are all of the account's. Attached is known only if dl must choose again.
	Sessions []Session
}

// Open carries out an Opening in one round trip. The attach that it starts shows nothing until Attach.
func (st *Store) Open(ctx context.Context, o Opening, create Creation) (Opened, error) {
	variables, err := o.variables()
	if err != nil {
		return Opened{}, err
	}
	// This is a first attach. open_setup.sh adds the arguments that name the session.
	const lastOwner, returning, holdersArg = "", "false", ""
	cmd := st.attachCommand(o.Holders, o.Attachment, lastOwner, returning, holdersArg)
	if o.Detached {
		cmd.Argv, cmd.TTY = []string{"sh", "-c", ":"}, false
	}
	var answers []string
	cmd.Answer = func(text string) { answers = append(answers, text) }
	if o.Plan != nil {
		cmd.Inner = new(o.Plan.Command())
	}
	cmd.Env = slices.DeleteFunc(cmd.Env, func(entry string) bool { return strings.HasPrefix(entry, "DL_SESSIONS=") })
	cmd.Library, cmd.Setup = joinOpening(o.Holders, create, variables)
	begun, err := st.Hop.Begin(ctx, cmd, o.Attachment.Streams())
	if err != nil && (fault.StageOf(err) != sshhop.StageDeclined || len(answers) == 0) {
		return Opened{}, err
	}
	opened, err := st.readAnswers(o, create, answers)
	st.begun = begun
	if o.Detached {
		st.Close()
	}
	return opened, err
}

// joinOpening returns the Library and the Setup of the command that opens a session.
func joinOpening(holders Set, create Creation, variables string) (library []string, setup string) {
	library = []string{
		storePiece(holders),
		"dl_opening=" + shellword.Quote(shlib.Compact(checkoutScript+openScript)),
		"dl_create_" + create.Holder + "=" + shellword.Quote(shlib.Compact(create.Script)),
	}
	setup = fmt.Sprintf("dl_call=$dl_create_%s%s\n%s",
		create.Holder, shellword.Quote(variables+"open_session "+shellword.Line(create.Call)), shlib.Compact(openSetup))
	return library, setup
}

// variables returns the shell code that sets those of open.sh.
func (o Opening) variables() (string, error) {
	parts, err := o.Record.lineParts()
	guess, passed := Guess{}, "all"
	if o.Guess != nil {
		guess = *o.Guess
	}
	if guess.Rivals {
		passed = " " + strings.Join(guess.Passed, " ") + " "
	}
	flag := func(on bool) string {
		if on {
			return "yes"
		}
		return ""
	}
	var code strings.Builder
	for _, v := range [][2]string{
		{"guessed", flag(o.Guess != nil)}, {"back_id", guess.Back.ID}, {"back_name", guess.Back.Name}, {"among", nameList(guess.Among)},
		{"passed", passed}, {"known_dir", o.Dir}, {"json_dir", inJSON(o.Dir)},
		{"id", o.Record.ID}, {"base", o.Record.Name}, {"numbered", flag(o.Numbered)},
		{"record_1", parts[0]}, {"record_2", parts[1]}, {"record_3", parts[2]},
	} {
		code.WriteString(v[0] + "=" + shellword.Quote(v[1]) + "\n")
	}
	return code.String(), err
}

// readAnswers reads the three answers of open_setup.sh.
func (st *Store) readAnswers(o Opening, create Creation, answers []string) (Opened, error) {
	if len(answers) != 3 {
		return Opened{}, st.failure("its answer was cut short")
	}
	found := parseListing(answers[1], o.Holders)
	opened := Opened{Dir: answers[2], Sessions: found.sessions}
	st.root = found.root
	status, said, _ := strings.Cut(answers[0], " ")
	result := said[strings.LastIndexByte(said, '\n')+1:] // before it may come any tool's warnings
	code, _ := strconv.Atoi(status)
	switch failure := remote.Failure(code, said); {
	case code != 0 && failure.Code == codeChooseAgain:
		return opened, nil
	case code != 0 && create.Explain != nil && create.Explain(failure) != nil:
		return Opened{}, create.Explain(failure)
	case code != 0:
		return Opened{}, st.failure(failure.Reason)
	}

	// The session may have ended since, which the attach will find.
	var heldBy, id, name string
	_, _ = fmt.Sscanf(result, "opened %s %s %s", &heldBy, &id, &name) // a missing id is no session's
	s := Session{Record: o.Record}
	s.Name, s.Dir = name, opened.Dir
	if o.Guess != nil && id == o.Guess.Back.ID {
		s = o.Guess.Back
	}
	if s.ID != id || id == "" {
		return Opened{}, st.failure(said)
	}
	if i := slices.IndexFunc(opened.Sessions, func(listed Session) bool { return listed.ID == id }); i >= 0 {
		s = opened.Sessions[i]
	}
	s.HeldBy, s.State = heldBy, Running
	opened.Session = s
	return opened, nil
}
