package daemon

import (
	"slices"
	"time"
)

// notice is a change, as the notify line is told of it.
type notice struct{ activity, message string }

// noticeQueue decides when the notify line runs, and for which change. Each method takes
// the time, which must never go back. It does no I/O, and is not safe for concurrent use.
type noticeQueue struct {
	// waiting is oldest first.
	waiting []queuedNotice
	// added counts the notices, and so is the number of the latest.
	added int
	// restsUntil is when the line may run again.
	restsUntil time.Time
}

type queuedNotice struct {
	notice
	number int
	due    time.Time
	// held means that a terminal was attached, which has until due to confirm that it is still there.
	held bool
}

// add queues a notice. A terminal whose link has gone silent looks attached
// for as long as TCP tries, so it only holds the notice back for a while.
func (q *noticeQueue) add(now time.Time, n notice, attached bool) {
	if attached {
		now = now.Add(confirmWait)
	}
	q.added++
	q.waiting = append(q.waiting, queuedNotice{n, q.added, now, attached})
}

// awaitsConfirmation reports whether any notice is held.
func (q *noticeQueue) awaitsConfirmation() bool {
	return slices.ContainsFunc(q.waiting, func(n queuedNotice) bool { return n.held })
}

// confirm says that a terminal was still there after the notice of that number.
func (q *noticeQueue) confirm(number int) {
	q.waiting = slices.DeleteFunc(q.waiting, func(n queuedNotice) bool { return n.held && n.number <= number })
}

// take returns the latest notice that is due, and drops those before it. If none
// is due, it returns when to ask again, which is zero if the queue is empty.
func (q *noticeQueue) take(now time.Time) (_ *notice, again time.Time) {
	for i, n := range slices.Backward(q.waiting) {
		due := n.due
		if due.Before(q.restsUntil) {
			due = q.restsUntil
		}
		if !now.Before(due) {
			q.waiting = q.waiting[i+1:]
			return &n.notice, time.Time{}
		}
		if again.IsZero() || due.Before(again) {
			again = due
		}
	}
	return nil, again
}

// ran says that the line has just ended.
func (q *noticeQueue) ran(now time.Time) { q.restsUntil = now.Add(notifyPause) }
