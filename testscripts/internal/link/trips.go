package link

import "time"

// trips numbers the round trips on a link, by what can have caused what. Bytes from
// the client begin the trip after the last one that it has had an answer to. Bytes
// from the server answer the last trip that has reached it.
//
// So the count is never too low. It is too high only if the client takes longer than
// the link's delay to send something that waits for no answer.
type trips struct {
	// arrived and answered are the last trips to reach the server and the client.
	arrived, answered int
	// counted is the trip after which RoundTrips counts.
	counted int
	// last is the last trip that may pass, or 0 if all may.
	last int
	// window is how many more of the client's bytes the first trip takes, while there is a last one.
	window int
	// moved is when bytes last entered or left the link.
	moved time.Time
}

func (t *trips) exceeds(trip int) bool { return t.last > 0 && trip > t.last }

// enter returns the trip of bytes that have just been read.
func (l *Link) enter(toServer bool, size int) (trip int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trips.moved = time.Now()
	if !toServer {
		return l.trips.arrived
	}
	if l.trips.last > 0 && l.trips.answered == l.trips.counted {
		if l.trips.window -= size; l.trips.window < 0 {
			return l.trips.answered + 2
		}
	}
	return l.trips.answered + 1
}

// leave records that the bytes of a trip are about to be passed on.
func (l *Link) leave(toServer bool, trip int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trips.moved = time.Now()
	if toServer {
		l.trips.arrived = max(l.trips.arrived, trip)
	} else {
		l.trips.answered = max(l.trips.answered, trip)
	}
}

// Settle waits until nothing has moved for the link's delay and quiet, and then counts from zero.
func (l *Link) Settle(quiet time.Duration) {
	for wait := time.Nanosecond; wait > 0; time.Sleep(wait) {
		l.change(func() {
			wait = time.Until(l.trips.moved.Add(l.delay + quiet))
			l.trips.answered = max(l.trips.answered, l.trips.arrived)
			l.trips.counted = l.trips.answered
		})
	}
}

// RoundTrips returns how many round trips have followed one another since Settle. It
// means something only on a link with a delay. TCP's own handshake is not among them.
func (l *Link) RoundTrips() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.trips.answered - l.trips.counted
}

// Allow lets n round trips pass, counted from Settle, and holds back all later ones
// until Up. Work that gets done all the same needs no more, however slow the machine.
// The first trip carries no more of the client's bytes than TCP would after a pause.
func (l *Link) Allow(n int) {
	l.change(func() { l.trips.last, l.trips.window = l.trips.counted+n, firstWindow })
}

// firstWindow is TCP's initial congestion window: ten segments of a usual size.
const firstWindow = 10 * 1400
