package pool

import "time"

// Dialling.
const (
	// FirstRetryAfter is the first pause between tries to reconnect, which then doubles.
	FirstRetryAfter = 250 * time.Millisecond
	// LastRetryAfter is the longest that it gets.
	LastRetryAfter = 2 * time.Second
	// redialEvery is how long an Eager request waits for a try before it knocks, or
	// else adds another.
	redialEvery = 1500 * time.Millisecond
	// knockRest is the time without knocks after one that was answered, unless a login succeeds.
	knockRest = 30 * time.Second
	// controlPatience is how long a control session waits for room before it dials.
	// Another control session is soon over, and that beats a new login.
	controlPatience = time.Second
)

// Telling whether a connection is alive.
const (
	// Patience is how long a launch waits before it asks whether the link is alive.
	Patience = 800 * time.Millisecond
	// pingWait is how long it then waits for the answer.
	pingWait = time.Second
	// measureWait is how long a round trip may take and still be measured.
	measureWait = 10 * time.Second
	// The keepalive settings, where the ssh config has none.
	defaultAliveInterval, defaultAliveCount = 15 * time.Second, 3
	// A watched session ends after watchMisses unanswered pings in a row.
	watchEvery, watchMisses = time.Second, 7
	// startGrace is how long a command that is still starting outlasts a link that was given up early.
	startGrace = watchMisses * watchEvery
	// pingsPerNetworkCheck is how often a watcher notes this machine's addresses, so that
	// a change which the link has survived is not blamed for a later silence.
	pingsPerNetworkCheck = 30
	// returnWait is how long a silent link gets to answer once a knock has been answered.
	// It can be short, since a ping was sent before the knock.
	returnWait = 100 * time.Millisecond
	// shortestSleep is the least gap in time that is taken for a sleep.
	shortestSleep = 2 * time.Second
	// slowestUnaidedLogin is the longest that a login takes if it waits for nobody.
	slowestUnaidedLogin = 3 * time.Second
	// leastWakeWait is the least that a link gets to answer after a sleep.
	leastWakeWait = 200 * time.Millisecond
	// waryPings is how many pings get no longer than that. The first may take bytes
	// from before the sleep for its answer.
	waryPings = 2
	// maxLinkAge bounds how long a login counts, since the host may withdraw it.
	maxLinkAge = 8 * time.Hour
)

// Starting a session.
const (
	// startWait bounds the time from asking for a session to its sh being ready.
	startWait = 10 * time.Second
	// retypeEvery is how often transport.Line is typed at a session that has not run it.
	retypeEvery = time.Second
	// freeWait is the time that a server needs to free a session that has just ended.
	freeWait = 100 * time.Millisecond
)

// Probing the login environment.
const (
	// maxLoginAge is the age from which a launch has the login read again.
	maxLoginAge = time.Minute
	// refreshAfter lets that launch start first. It may ask for a fresh login itself.
	refreshAfter = 2 * time.Second
	// probeWait is how long the start-up files get.
	probeWait = 10 * time.Second
	// slowLogin is how long they may take before the user is told what the wait is for.
	slowLogin = time.Second
	// fallbackWait is for the ways that are tried after the first.
	fallbackWait = 2 * time.Second
)

// takeBackWait is how long a lending script gets to exit once its input has ended.
const takeBackWait = 2 * time.Second

// Keeping spare sessions.
const (
	// refillAfter keeps the server's forking out of the way of a short launch.
	refillAfter = 30 * time.Millisecond
	// exitWait gives a launch whose command has ended time to exit before that refill.
	exitWait = 2 * time.Millisecond
	// tidyEvery is how often unneeded connections and spares are looked for.
	tidyEvery = 45 * time.Second
)
