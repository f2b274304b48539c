package transcript

import "time"

const (
	// lateEntry is how long after a turn's end the agent may still date an entry of it.
	lateEntry = 250 * time.Millisecond
	// lateStatus is how long an agent that has begun a turn may still say that it is idle.
	lateStatus = 2 * time.Second
)

// rest is a time in which an agent, by its own word, had no turn in hand.
type rest struct {
	// to is zero while it lasts.
	from, to time.Time
	earlier  *rest
}

// covers reports whether t is in this rest or an earlier one.
func (r *rest) covers(t time.Time) bool {
	for ; r != nil; r = r.earlier {
		if t.After(r.from.Add(lateEntry)) {
			return r.to.IsZero() || t.Before(r.to)
		}
	}
	return false
}

// Woken returns the conversation of an agent that can no longer be asked, and last began to work at that time.
func (c Conversation) Woken(at time.Time) Conversation {
	if c.rest != nil && at.After(c.rest.from) {
		c.rest = c.rest.next(time.Time{}, at)
	}
	return c
}

// next returns the latest rest of an agent that is now idle since then, or with zero is not idle.
// lookedAt is the time of the look that gave r. A rest is never changed, so that conversations can be compared.
func (r *rest) next(since, lookedAt time.Time) *rest {
	if r != nil && r.to.IsZero() {
		if r.from.Equal(since) {
			return r
		}
		r = &rest{r.from, lookedAt.Add(-lateStatus), r.earlier}
	}
	if since.IsZero() {
		return r
	}
	return &rest{from: since, earlier: r}
}
