package shell

import "time"

// The time that a command gets to end is in shlib's family.sh.
const (
	// holdFor is how long output that may be the beginning of a note is held back.
	holdFor = 100 * time.Millisecond
	// claimLifetime is how long a launch's claim is kept, before a probe deletes it.
	claimLifetime = time.Hour
	// serverExitWait is how long a dead connection's sshd gets to let go of its ports.
	serverExitWait = 500 * time.Millisecond
	// tick is the pause of a script that waits.
	tick = 50 * time.Millisecond
)
