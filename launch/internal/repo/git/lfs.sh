# The Git LFS store of the repository in the current directory. Reading it needs no git-lfs.

# enter_lfs_store goes to the folder of its objects, and fails if there is none.
enter_lfs_store() {
	storage=$(git config lfs.storage)
	common=$(git rev-parse --git-common-dir) && cd "$common" || exit
	[ -d "${storage:-lfs}/objects" ] || return
	cd -P "${storage:-lfs}/objects" || exit
}

# export_lfs DIR is the job that reads paths in the store, one a line, and ends its answer
# with those that exist, in any number of tars. BusyBox's tar may take no list of files.
export_lfs() {
	cd "$1" || exit
	found=$(enter_lfs_store && while read -r path; do [ ! -f "$path" ] || say "$path"; done)
	say over
	[ -n "$found" ] || return 0
	# COPYFILE_DISABLE keeps the tar of macOS from adding entries of its own.
	enter_lfs_store && say "$found" | COPYFILE_DISABLE=1 xargs tar -chf -
}
