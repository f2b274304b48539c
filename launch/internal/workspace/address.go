package workspace

// AddressOf spells the account of ws with dir as the workspace's directory. It
// returns "" unless ws is an SSH host, and some spelling can hold dir.
func AddressOf(ws Workspace, dir string) string {
	h, ok := ws.(host)
	if !ok {
		return ""
	}
	want := h.target
	want.Dir = dir
	short := want.Name + ":" + dir
	if want.User != "" {
		short = want.User + "@" + short
	}
	found, _ := h.resolver.Resolve(short)
	if other, ok := found.(host); ok && other.target == want && other.config.Dir == "" {
		return short
	}
	found, _ = h.resolver.Resolve(want.String())
	if other, ok := found.(host); ok && other.config.Dir == "" {
		return want.String()
	}
	return ""
}
