package launch

import "aid/sshhop"

// Helper must be the first call in dl's main. If this process was started to
// keep a connection or to answer ssh's questions, it does that and exits.
func Helper() { sshhop.Helper() }
