package transcript

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aid/agents"
)

// maxForks is how many records a conversation may go back through.
const maxForks = 1000

// Conversation is an agent's record, as it was at one time. Two that are equal have the same turns.
type Conversation struct {
	rules *agents.Record
	// folder is the agent's. path is "" while the conversation has no file.
	folder, path string
	size         int64
	// leaf, if set, is the id of the last entry. Only it and its ancestors count.
	leaf string
	// rest, if set, is the latest time in which the agent did nothing. What was recorded then is another process's.
	rest *rest
}

// Grown returns the conversation with all that its file has now.
func (c Conversation) Grown() Conversation {
	if info, err := os.Stat(c.path); err == nil {
		c.size = info.Size()
	}
	return c
}

// fileOf returns the path of the record with this id in an agent's folder, or "".
func fileOf(rules *agents.Record, folder, id string) string {
	literal := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace
	paths, _ := filepath.Glob(filepath.Join(literal(folder), strings.ReplaceAll(rules.Files, "{id}", literal(id))))
	// A conversation that has been moved to another directory may have left a shorter copy behind.
	longest := Conversation{size: -1}
	for _, path := range paths {
		if c := (Conversation{path: path}).Grown(); c.size > longest.size {
			longest = c
		}
	}
	return longest.path
}

// header returns the record's first line.
func (c Conversation) header() object {
	file, err := os.Open(c.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, maxLine)).ReadBytes('\n') // a part of one is no JSON
	return parseObject(line)
}

// lines yields the conversation's lines, the last first, and then those of the records that it was forked from.
func (c Conversation) lines() iter.Seq2[object, error] {
	return func(yield func(object, error) bool) {
		for at, forks := c, 0; at.size > 0 && at.ownLines(yield) && at.rules.BaseID != ""; forks++ {
			header := at.header()
			if !header.has(at.rules.BaseID) {
				return
			}
			at.path = fileOf(at.rules, at.folder, header.text(at.rules.BaseID))
			at.size = header.number(at.rules.BaseEnd)
			if at.path == "" || forks == maxForks {
				yield(nil, errors.New("the conversation that it was forked from is missing"))
				return
			}
		}
	}
}

// ownLines yields the lines of one file, and reports whether it got to the first.
func (c Conversation) ownLines(yield func(object, error) bool) bool {
	file, err := os.Open(c.path)
	if err != nil {
		yield(nil, err)
		return false
	}
	defer file.Close()
	for text, err := range linesBackward(file, c.size, chunkSize, maxLine) {
		line := parseObject(text)
		if c.leaf != "" && err == nil {
			if line.text(c.rules.ID) != c.leaf {
				continue
			}
			if c.leaf = line.text(c.rules.Parent); c.leaf == "" {
				yield(line, nil)
				return false
			}
		}
		if !yield(line, err) || err != nil {
			return false
		}
	}
	return true
}

// offBranch returns the ids of the lines after the one with this id that do not descend from it.
// They are from another process that has the conversation open.
func (c Conversation) offBranch(id string) map[string]bool {
	if id == "" {
		return nil
	}
	var later [][2]string
	for line := range c.lines() {
		if line.text(c.rules.ID) == id {
			break
		}
		later = append(later, [2]string{line.text(c.rules.ID), line.text(c.rules.Parent)})
	}
	// A line with no parent begins a compacted conversation.
	on, off := map[string]bool{id: true, "": true}, map[string]bool{}
	for _, link := range slices.Backward(later) {
		if child, parent := link[0], link[1]; on[parent] {
			on[child] = true
		} else {
			off[child] = true
		}
	}
	return off
}

// entries yields the prompts and the ends of turns, the last first. A reply comes as one entry.
func (c Conversation) entries() iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		// reply waits for the earlier parts of its message.
		var reply entry
		for line, err := range c.lines() {
			e := entryOf(line, c.rules)
			switch {
			case err != nil:
				yield(entry{}, err)
				return
			case e.kind == "", c.rest.covers(e.time):
				continue
			case reply.kind != "" && e.message == reply.message:
				reply.text = e.text + reply.text
				continue
			case reply.kind != "" && !yield(reply, nil):
				return
			}
			reply = entry{}
			if e.kind == agents.ReplyEntry && e.message != "" {
				reply = e
			} else if e.kind != agents.PartEntry && !yield(e, nil) {
				return
			}
		}
		if reply.kind != "" {
			yield(reply, nil)
		}
	}
}
