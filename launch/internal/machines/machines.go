// Package machines reads the SSH machines that herdr has saved.
package machines

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"aid/launch/internal/textfile"
)

// Machine is one saved machine.
type Machine struct {
	ID      string `json:"id"`
	Label   string `json:"label"`
	Target  string `json:"target"`
	Enabled *bool  `json:"enabled"`
}

// Disabled reports whether the machine was switched off in herdr.
func (m Machine) Disabled() bool { return m.Enabled != nil && !*m.Enabled }

// Load reads the machines under an XDG state folder. No file means none.
func Load(stateHome string) ([]Machine, error) {
	path := filepath.Join(stateHome, "herdr", "client", "endpoints.json")
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file struct {
		Version int       `json:"version"`
		SSH     []Machine `json:"ssh"`
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &file)
	}
	if err == nil && file.Version != 1 {
		err = fmt.Errorf("format %d is unknown", file.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read herdr's saved machines in %s: %w", path, err)
	}
	return file.SSH, nil
}

// Match returns the machine whose id is name, or else all that have it as their label.
func Match(all []Machine, name string) []Machine {
	var labelled []Machine
	for _, m := range all {
		if m.ID == name {
			return []Machine{m}
		}
		if m.Label == name {
			labelled = append(labelled, m)
		}
	}
	return labelled
}
