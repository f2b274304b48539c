package herdr

import "time"

// When a state is reported, and when it is handed back.
const (
	// quickStart is how soon a launch must be up for no state to be reported. herdr
	// itself reads a new agent as unknown for 3 s.
	quickStart = time.Second
	// startupWait is how long after its first output an agent counts as up, if its
	// activity has not shown that sooner.
	startupWait = 3 * time.Second
	// catchUp is the time that herdr gets to read a screen before the state is handed
	// back. It looks every 300 ms, and until then it would show its last reading.
	catchUp = 1200 * time.Millisecond
	// staleAfter is how long the link may be down before that is shown.
	staleAfter = 2 * time.Second
)

// How herdr is called.
const (
	// sendTime limits connecting and writing, which are instant unless herdr is stuck.
	sendTime = 200 * time.Millisecond
	// answerTime limits the wait for an answer, which only holds up the next call.
	answerTime = 2 * time.Second

	// The pane is looked at every lookEvery, since herdr has no event for a new name.
	// Until it has detected the agent, which it tries for 8 s, that is every detectEvery.
	lookEvery               = 2 * time.Second
	detectTime, detectEvery = 10 * time.Second, 100 * time.Millisecond
	// leaseTime is how long a label lasts that herdr would not take away by itself.
	// It is renewed at each look.
	leaseTime = 5 * time.Second
	// readEvery is the shortest time between two readings of the agent's screen.
	readEvery = 50 * time.Millisecond
)
