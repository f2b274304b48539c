package child

import "syscall"

// dieWithParent covers a dl that is killed outright: an orphaned devpod up
// would hold its workspace's lock for ever.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }
