# dl_locate_hook TOP sets dl_hook to the start of the names of on_create's files, which are in
# the git folder of that copy or worktree. It starts no process.
dl_locate_hook() {
	dl_hook=$1/.git
	[ -d "$dl_hook" ] || IFS= read -r dl_hook <"$dl_hook" || return
	dl_hook=${dl_hook#gitdir: }
	case $dl_hook in /*) ;; *) dl_hook=$1/$dl_hook ;; esac
	dl_hook=$dl_hook/on-create.dl.v1
}
