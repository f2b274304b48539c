package session

import "time"

const (
	// An attach that stops within quickFailure, with the session still ours, has
	// failed. That can come of two attaches at once, so it is tried a few times.
	quickFailure     = 5 * time.Second
	maxQuickFailures = 3

	// surveyWait is how long a Survey waits for each place. devpod needs two
	// seconds just to connect, so a slow place gets slowSurveyWait.
	surveyWait     = 3 * time.Second
	slowSurveyWait = 10 * time.Second
	// busySurveyWait is how long a place that has begun to answer has to finish.
	busySurveyWait = 25 * time.Second

	// resendWait is how long dl send waits for a link that has dropped under it.
	resendWait = 30 * time.Second
	// A place that is followed and could not be reached is tried again after retryPlaceAfter.
	// One that has lost its link counts as offline after outageGrace.
	retryPlaceAfter, outageGrace = 5 * time.Second, 2 * time.Second
	// restartFeedAfter is the least time between two starts of a place's feed.
	restartFeedAfter = time.Second
	// Sessions that report no changes are asked this often, by a wait and by a watch.
	waitPollEvery, watchPollEvery = 500 * time.Millisecond, 2 * time.Second
	// newSessionsEvery is how often this machine's own files are read, if the system cannot watch them.
	newSessionsEvery = time.Second

	// seenLockWait is how long dl waits for another to store its listing, before it stores its own anyway.
	seenLockWait = time.Second

	// A place with no sessions is kept for forgetEmptyAfter, since a launch records
	// its place just before it starts its session.
	forgetEmptyAfter = time.Minute
	// A place that was recorded within recordedLately is not written again, so that
	// launches that start at once do not queue for the file.
	recordedLately = 10 * time.Second
)
