package trust

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"aid/agents"
	"aid/launch/internal/agentpath"
	"aid/launch/internal/remote"
)

//go:embed edit.sh
var editScript string

const (
	// maxFile bounds the size of an agent's record, and maxRounds how often that may change under an edit.
	maxFile   = 256 << 20
	maxRounds = 100
)

// A change returns a record as it should be for a folder.
type change func(doc []byte, row agents.Trust, folder string) ([]byte, error)

// findFile returns shell code that sets dl_file to the agent's record. It starts no process.
func findFile(row agents.Trust) string {
	code := agentpath.Assign("dl_file", row.File)
	if len(row.Older) > 0 {
		code += agentpath.Assign("dl_older", row.Older) + `[ ! -s "$dl_older" ] || dl_file=$dl_older` + "\n"
	}
	return code
}

// edit makes a change to the record in a workspace. prelude is shell code that sets dl_trusted to the folder, or
// else exits if there is nothing to do. If an agent rewrites the record meanwhile, the change is made again to that.
func edit(ctx context.Context, at remote.Runner, row agents.Trust, prelude string, change change) error {
	cmd := remote.FileScript(findFile(row)+prelude+editScript, row.LockSuffix, strconv.Itoa(row.LockSeconds))
	return remote.Talk(ctx, at, cmd, func(script *remote.Stream) error {
		answer, err := script.ReadSlice(0)
		if len(answer) == 0 && errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		system, folder, _ := strings.Cut(strings.TrimSuffix(string(answer), "\x00"), "\n")
		for range maxRounds {
			old, err := readFile(script)
			if err != nil {
				return err
			}
			// The scripts look for the disk's spelling, and the agent for its own.
			changed, err := change(old, row, folder)
			if composed := agentpath.Composed(folder, system); err == nil && composed != folder {
				changed, err = change(changed, row, composed)
			}
			if err != nil || bytes.Equal(old, changed) {
				return err
			}
			script.Say(order(old, changed))
			if outcome, err := script.Line(); err != nil || outcome == "written" {
				return err
			}
		}
		return errors.New("it keeps changing")
	})
}

func readFile(script *remote.Stream) ([]byte, error) {
	line, err := script.Line()
	if err != nil {
		return nil, err
	}
	size, err := strconv.ParseUint(line, 10, 64)
	if err != nil || size > maxFile {
		return nil, fmt.Errorf("it is larger than %d MiB", maxFile>>20)
	}
	doc := make([]byte, size)
	_, err = io.ReadFull(script, doc)
	return doc, err
}

// order is the line with which edit.sh turns old into changed. It holds only the part that differs.
func order(old, changed []byte) string {
	head, tail, shorter := 0, 0, min(len(old), len(changed))
	for head < shorter && old[head] == changed[head] {
		head++
	}
	for head+tail < shorter && old[len(old)-1-tail] == changed[len(changed)-1-tail] {
		tail++
	}
	text := strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace(string(changed[head : len(changed)-tail]))
	return fmt.Sprintf("%d %d %s\n", head, tail, text)
}
