package transport

// Forward carries connections from Listen on one side to Target on the other.
type Forward struct {
	Remote bool // listen on the host, as -R does
	Listen Endpoint
	Target Endpoint
	// MaxConnections is how many connections it carries at once, or 0 for any number.
	MaxConnections int
}

// Endpoint is a unix socket if Path is set, and otherwise a TCP address.
type Endpoint struct {
	Host string
	Port int
	Path string
}
