package daemon

import (
	"encoding/json"
	"io"
	"os"
)

// This file has the commands with which dl reaches a session's notifier.

// setNotify passes the [wire.Notify] on stdin to the holder.
func setNotify(name, dir string) error {
	req := &notifyRequest{Name: name, Dir: []byte(dir)}
	if err := json.NewDecoder(os.Stdin).Decode(&req.Notify); err != nil {
		return err
	}
	if err := os.WriteFile(notifyFile, []byte("\n"), 0o600); err != nil {
		return err
	}
	_, err := ask(request{Op: opNotify, Notify: req}, 0)
	return err
}

// confirm joins stdin and stdout to [notifier.serveConfirmer], until either end hangs up.
func confirm() error {
	c, err := dial(socketFile)
	if err != nil {
		return err
	}
	text, _ := json.Marshal(request{Op: opConfirm}) // its types cannot fail
	if _, err := c.Write(text); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(c, struct{ io.Reader }{os.Stdin})
		_ = c.Close()
	}()
	_, _ = io.Copy(os.Stdout, struct{ io.Reader }{c})
	return nil
}
