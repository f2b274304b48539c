package launch

import "aid/launch/internal/fault"

// Error is every error that this package returns: an exit Code, a Msg that
// says what went wrong, and a Hint with the next step. An empty Msg means that
// there is nothing to say, as after Ctrl-C.
type Error = fault.Error
