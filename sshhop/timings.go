package sshhop

import "time"

// The timings of starting a command.
const (
	// replyWait bounds the wait for a launch script's first note.
	replyWait = 20 * time.Second
	// slowestRate, in bytes a second, lengthens that wait for a large script. It has
	// to cross the link, and some shells then read it a byte at a time.
	slowestRate = 50 << 10
	// replyWaitCancelled is what is left of that wait once the caller has given up.
	// If the command does start, it must get the signal that cancelled it.
	replyWaitCancelled = 2 * time.Second
	// replyWaitSuperseded is what is left once the script's other copy has settled the matter.
	replyWaitSuperseded = 100 * time.Millisecond
	// replyWaitLost is what is left once the link is lost, to read a note that has already arrived.
	replyWaitLost = 50 * time.Millisecond
	// replyWaitStatus is what is left once the output has ended, to learn how the session did.
	replyWaitStatus = time.Second
	// preparedFresh is how long a prepared session is taken to be alive. The server may have
	// closed an older one, so its script goes with a claim, and can be sent again.
	preparedFresh = 3 * time.Second
	// claimLife is how long after the first copy of a script a second may be sent.
	// It is well within the hour for which the host keeps a claim.
	claimLife = 10 * time.Minute
)

// The timings of a command's end.
const (
	// lastOutputWait is how long the last output of a command gets to arrive.
	lastOutputWait = 500 * time.Millisecond
	// endedOutputWait is the same for a command that a limit has ended.
	endedOutputWait = 2 * time.Second
	// drainStep is how often those waits look whether the reader is holding things up.
	drainStep = 20 * time.Millisecond
	// stallWait is how long after a signal the reader of the output may take nothing.
	stallWait = time.Second
	// unnoticedSilence is a little more than it takes to give up a Resumable command's silent link.
	unnoticedSilence = 12 * time.Second
	// flushWait is how long a link has to take the input that was typed before leaving.
	flushWait = time.Second
	// backlogWait is how long a Keyboard has to read what was typed while the link was down.
	backlogWait = 200 * time.Millisecond
)

// networksEvery is how often Reconnect looks whether this machine has joined a network.
const networksEvery = 200 * time.Millisecond
