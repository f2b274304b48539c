package keeper

import "time"

const (
	// A keeper sends a beat every beatEvery while a launch waits for it. One that
	// has been silent for frozenAfter is taken to be frozen, and is replaced.
	beatEvery, frozenAfter = 500 * time.Millisecond, 5 * time.Second
	// recipeWait is how long a launch may hold the turn to dial without sending
	// its Recipe. One that is suspended must not keep the others from dialling.
	recipeWait = 2 * time.Second
	// firstLaunchWait bounds the wait for the launch that started this keeper.
	firstLaunchWait = time.Minute
	// abandonWait bounds the effort to end the command of a killed launch.
	abandonWait = 30 * time.Second
	// retireWait bounds the wait for a keeper's exit.
	retireWait = 4 * time.Second
	// The lock on the sockets is tried every lockEvery, for lockWait at most.
	lockEvery, lockWait = 2 * time.Millisecond, 5 * time.Second
)
