package knock

import "time"

const (
	// knockEvery is how often a connection is tried, and connectWait how long each try lasts.
	knockEvery, connectWait = 200 * time.Millisecond, time.Second
	// What accepts connections and hangs up may be a port forwarder, but also a server that
	// is turning us away. After maxQuickHangUps it is tried only every slowKnockEvery.
	maxQuickHangUps, slowKnockEvery = 50, 2 * time.Second
	// answerWait is how long an accepted connection may say nothing. No other is tried
	// meanwhile, so that a slow server has to hold just one.
	answerWait = 2 * time.Second
	// lookUpEvery is how often a name server that answers is asked.
	lookUpEvery = 2 * time.Second
)
