package session

// UpdateKind says what an Update tells.
type UpdateKind int

// The kinds.
const (
	// Appeared is a session that has not been told of before.
	Appeared UpdateKind = iota
	// Changed is a session whose Item differs from the one told last.
	Changed
	// Gone is a session that has been deleted, or whose place has been forgotten. Its Item is the one told last.
	Gone
	// Offline is a place that cannot be reached. Its sessions stand as they were told last.
	Offline
	// Online is a place that was Offline and is back. What has changed there meanwhile follows.
	Online
	// CaughtUp comes once, when each place known at the start has told its sessions or is Offline.
	CaughtUp
)

// Update is one thing that has happened to the sessions that are followed.
type Update struct {
	Kind UpdateKind
	// Workspace is the place's address. It is empty for CaughtUp.
	Workspace string
	// Key identifies the session among all that are followed. A new session may have the name of an old one.
	Key  string
	Item Item
	// Route is the way to the session's place.
	Route Route
	// NeedsUser means that the agent has just blocked or ended a turn. It is never set for what a place had at the start.
	NeedsUser bool
	// Err is why the place is Offline.
	Err error
}
