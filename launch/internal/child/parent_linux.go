package child

import "syscall"

// dieWithParent covers a dl that is killed outright: an orphaned devpod up
// would hold its workspace's lock for ever, and TERM does not end one.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
