package daemon

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// This file has the commands with which sessions are listed.

// report is what a holder of any build answers to opLook. A frozen holder's is empty.
type report struct {
	Clients int
	State   json.RawMessage
}

func (r report) String() string {
	if r.State == nil {
		return fmt.Sprintf("clients %d\n", r.Clients)
	}
	return fmt.Sprintf("clients %d\nactivity %s\n", r.Clients, r.State)
}

// askBriefly asks the holder of a session's folder. One that is frozen is not gone, and must not hold up
// a listing. Once its queue is full, a connection fails with EAGAIN on Linux. On macOS it
// is refused, as if nobody listened, so only the holder's process tells the two apart.
func askBriefly(folder string, question op) (r report, err error) {
	c, err := dial(filepath.Join(folder, socketFile))
	if err == nil {
		defer c.Close()
		_ = c.SetDeadline(time.Now().Add(frozenAfter))
		if err = json.NewEncoder(c).Encode(request{Op: question}); err == nil {
			err = json.NewDecoder(c).Decode(&r)
		}
	}
	switch {
	case err == nil:
		return r, nil
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, syscall.EAGAIN), errors.Is(err, syscall.EMFILE):
		return report{}, nil
	case hasSessionID(readPid(folder, holderFile), sessionID(folder)):
		return report{}, nil
	}
	return report{}, err
}

func clients() error {
	r, err := askBriefly(".", opClients)
	if err == nil {
		_, err = fmt.Println(r.Clients)
	}
	return err
}

func look() error {
	r, err := askBriefly(".", opLook)
	if err == nil {
		_, err = fmt.Print(r)
	}
	return err
}

// lookAll asks all the holders of a root at once, and prints each answer as it comes.
func lookAll(root string) error {
	// The whole path of a socket may be too long.
	if err := os.Chdir(root); err != nil {
		return err
	}
	entries, err := os.ReadDir(".")
	if err != nil {
		return err
	}
	answers := make(chan string)
	var asking sync.WaitGroup
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), namePrefix) {
			continue
		}
		asking.Go(func() {
			id, _ := os.Readlink(entry.Name()) // if it has just been removed, it has no build either
			if _, err := os.Stat(filepath.Join(id, buildFile)); err != nil {
				return // another kind of holder has it
			}
			text := "clients gone\n"
			if r, err := askBriefly(id, opLook); err == nil {
				text = r.String()
			}
			answers <- "answer " + id + "\n" + text
		})
	}
	go func() {
		asking.Wait()
		close(answers)
	}()
	for text := range answers {
		if _, err := os.Stdout.WriteString(text); err != nil {
			return err
		}
	}
	return nil
}
