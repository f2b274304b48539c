package keeper

// macOS widens a busy pipe by itself.
func widen(uintptr) {}
