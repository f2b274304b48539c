package desktop

import "time"

const (
	// relayAfter keeps a plain launch's relay out of the way of the command's start, and
	// spares a short launch both relay and folder. An opener that is called sooner waits.
	relayAfter = 100 * time.Millisecond
	// cleanUpWait is the longest that the end of a launch waits for its folder's sake.
	cleanUpWait = 3 * time.Second
)
