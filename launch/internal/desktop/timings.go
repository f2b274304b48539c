package desktop

import "time"

const (
	// relayAfter keeps a plain launch's relay out of the way of the command's start, and
	// spares a short launch both relay and folder. A script that asks sooner waits.
	relayAfter = 100 * time.Millisecond
	// beatEvery is well within the 10 s for which a script waits for a relay.
	beatEvery = time.Second
	// beatFor is how long beats go on after the command's latest use. No link opens later than that.
	beatFor = 15 * time.Second
	// cleanUpWait is the longest that the end of a launch waits for its folder's sake.
	cleanUpWait = 3 * time.Second
)
