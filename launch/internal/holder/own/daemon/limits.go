package daemon

import "time"

const (
	// ringSize is how much output is kept for a terminal that comes back: 4 MiB, and
	// as much again as an SSH connection may have had on its way when it dropped.
	ringSize = 6 << 20
	// maxSources is for how many dls the count of the input is kept.
	maxSources = 16
	// maxLag is how far the command may get ahead of an attached terminal.
	maxLag = 64 << 10
	// scrollback is how many lines a new terminal gets, and lastLines how many are
	// stored when the command ends.
	scrollback, lastLines = 10_000, 2_000
)

const (
	// runWait is how long a new holder waits for its command.
	runWait = 30 * time.Second
	// firstAttachWait is how long a command waits for the attach that was announced.
	firstAttachWait = 10 * time.Second
	// stalledAfter is how long a terminal that takes no output holds up the command.
	// After a silent drop it looks attached for hours.
	stalledAfter = 5 * time.Second
	// An open paste waits resumeWait for a dl whose attach has ended. A send closes one that has stalled for pasteStall.
	resumeWait, pasteStall = 20 * time.Second, 3 * time.Second
	// lingerFor is how long the output outlives the command, for a terminal that may
	// have lost its link before the end.
	lingerFor = 24 * time.Hour
	// resumePause keeps a command that stops again and again from taking a whole core.
	resumePause = 20 * time.Millisecond

	// A holder that has not answered after frozenAfter is listed without its answer.
	// An attach gives it attachWait.
	frozenAfter, attachWait = time.Second, 3 * time.Second
	// The command follow gives the holders slowAnswer before it goes on with those that have answered.
	// What it cannot be told of, it looks for after lookAgainAfter.
	slowAnswer, lookAgainAfter = 100 * time.Millisecond, 2 * time.Second
	// followerStall is how long a follower may take nothing, once all the buffers on the way are full.
	followerStall = time.Minute
	// A process has endGrace to act on HUP. It is looked for every endPoll, and then gets KILL up to maxKills times.
	endGrace, endPoll, maxKills = 2 * time.Second, 25 * time.Millisecond, 200
	// acceptPause gives a shortage of file descriptors time to pass.
	acceptPause = 100 * time.Millisecond
)

const (
	// maxTyped is how many inputs are remembered, to know one that is sent again.
	maxTyped = 64
	// maxCanonicalLine is less than any system's pty holds of one line.
	maxCanonicalLine = 1000

	// readyAfterPastes is how long a program with no rules counts as starting, once it has asked for pastes.
	readyAfterPastes = time.Second
	// A key waits up to readWait for the input before it to be read, and then for keyPause.
	readWait, readPause = 5 * time.Second, 5 * time.Millisecond
	keyPause            = 100 * time.Millisecond
	// drawWait is how long an agent has to show a paste, before it gets Enter all the same.
	drawWait = 2 * time.Second
	// lookPause is the time between two looks at the prompt box during a send.
	lookPause = 25 * time.Millisecond
	// An agent's record has recordWait to catch up with its screen. Two unasked looks at it are at least recordPause apart.
	recordWait, recordPause = 3 * time.Second, 200 * time.Millisecond
	// unreadAfter is how long the command may take none of an input.
	unreadAfter = 30 * time.Second
)

const (
	// notifyPause is the least time between two runs of the notify line, and notifyLimit the most that one may take.
	notifyPause, notifyLimit = 5 * time.Second, 20 * time.Second
	// confirmWait is how long an attached dl has to confirm a change. By then it would itself take its link for lost.
	confirmWait = 10 * time.Second
)
