package preferences

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"aid/agents"
	"aid/launch/internal/textfile"
)

// readFiltered adds the harmless part of each matching file to Files.
func (s *Set) readFiltered(files agents.FilteredFiles) error {
	dir, pattern := path.Split(files.Pattern)
	entries, err := os.ReadDir(filepath.Join(s.folder, dir))
	if errors.Is(err, fs.ErrNotExist) {
		err = checkAbsent(filepath.Join(s.folder, dir))
	}
	if err != nil {
		return s.unreadable(filepath.Join(s.folder, dir), textfile.Cause(err))
	}
	filter := filterKeybindings
	if files.Syntax == agents.ExecPolicy {
		filter = filterPolicy
	}
	for _, entry := range entries {
		if matches, _ := path.Match(pattern, entry.Name()); !matches || entry.IsDir() {
			continue
		}
		file := filepath.Join(s.folder, dir, entry.Name())
		text, err := readText(file)
		if err != nil {
			return s.unreadable(file, err)
		}
		kept, stays, err := filter(text)
		if strings.ContainsFunc(entry.Name(), unicode.IsControl) {
			err = errors.New("its name holds a control character")
		}
		if err != nil {
			return s.unreadable(file, err)
		}
		if s.leave(file, stays); kept != "" {
			copied := File{Name: dir + files.Prefix + entry.Name(), Data: []byte(kept)}
			if files.Prefix != "" {
				sum := sha256.Sum256(copied.Data)
				copied.Spare = fmt.Sprintf("%s%s%x-%s", dir, files.Prefix, sum[:4], entry.Name())
			}
			s.Files = append(s.Files, copied)
		}
	}
	return nil
}

// filterKeybindings keeps the bindings that name one of the agent's own actions, or that free a key. One that runs a command stays.
func filterKeybindings(text string) (kept string, stays left, _ error) {
	doc, err := parse(".json", text)
	if err != nil {
		return "", stays, err
	}
	blocks, isList := doc["bindings"].([]any)
	if !isList && len(doc) > 0 {
		return "", stays, errors.New("it has no list named bindings")
	}
	var keptBlocks []table
	for _, item := range blocks {
		block, _ := item.(table)
		context, _ := block["context"].(string)
		bindings, keptBindings := within(block, []string{"bindings"}), table{}
		for _, chord := range sortedKeys(bindings) {
			action, _ := bindings[chord].(string)
			isAction := isWord(action) && isMadeOf(action, ":_-") && !strings.HasPrefix(action, "command:")
			if isWord(context) && isChord(chord) && (isAction || bindings[chord] == nil) {
				keptBindings[chord] = bindings[chord]
			} else {
				stays.add(chord, false)
			}
		}
		if len(keptBindings) > 0 {
			keptBlocks = append(keptBlocks, table{"context": context, "bindings": keptBindings})
		}
	}
	if len(keptBlocks) == 0 {
		return "", stays, nil
	}
	return encode(table{"bindings": keptBlocks}) + "\n", stays, nil
}
