package daemon

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"

	"aid/launch/internal/transcript"
)

// This file has the command that prints a turn, and the file from which it does so once the holder has gone.

const turnsFile = "answer.v1"

type storedTurns struct {
	Last transcript.Turn `json:"last"`
	// Awaited has the turns of dl send --wait, by token.
	Awaited map[string]transcript.Turn `json:"awaited,omitempty"`
}

// storeTurns leaves no file, and not an outdated one, if the disk is full.
func storeTurns(turns storedTurns) {
	text, _ := json.Marshal(turns) // strings cannot fail
	if os.WriteFile(turnsFile+".new", text, 0o600) != nil || os.Rename(turnsFile+".new", turnsFile) != nil {
		_ = os.Remove(turnsFile)
	}
}

// printTurn prints the latest turn, or waits for that of the input with this token.
func printTurn(token string) error {
	limit := attachWait + 2*recordWait
	if token != "" {
		limit = 0
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin) // it ends when dl has gone
			os.Exit(1)
		}()
	}
	a, err := ask(request{Op: opAnswer, Token: token}, limit)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	} else if err != nil {
		var stored storedTurns
		text, _ := os.ReadFile(turnsFile)
		_ = json.Unmarshal(text, &stored) // without it there is no record
		if a.Turn = stored.Last; token != "" {
			a.Turn = stored.Awaited[token]
		}
		a.Turn.Outcome = cmp.Or(a.Turn.Outcome, transcript.NoRecord)
	}
	return json.NewEncoder(os.Stdout).Encode(a.Turn)
}
