# shellcheck disable=SC2030,SC2031 # subshells make variables local, on purpose
# Content that only the LFS store of the current repository holds. A pushed commit
# is no proof that its content was pushed too.

# lfs_content reports a file, committed since the clone, whose content no remote gives.
lfs_content() (
	objects=$(git rev-parse --git-common-dir)/lfs/objects
	[ -d "$objects" ] && objects=$(cd "$objects" && pwd -P) || return 0
	cloned=$(git log --walk-reflogs --no-show-signature --format='%H %gs' HEAD -- 2>/dev/null | LC_ALL=C sed -n '$s/^\([0-9a-f]*\) clone: .*/^\1/p')
	# shellcheck disable=SC2086 # an id, or nothing
	listed=$(git rev-list --objects --missing=allow-any --all $cloned --) && scratch=$(mktemp -d) || exit
	trap 'rm -rf "$scratch"' EXIT
	say "$listed" | git cat-file --batch-check='%(objecttype) %(objectsize) %(objectname) %(rest)' |
		LC_ALL=C sed -n 's/^blob [0-9]\{3\} //p' | git cat-file --batch='
pointer %(objectname) %(rest)' | LC_ALL=C tr -d '\000' |
		LC_ALL=C awk '/^pointer / { blob = substr($0, 9) } /^oid sha256:[0-9a-f]+$/ { print substr($0, 12), blob }' |
		while read -r oid blob path; do
			content=$objects/${oid%"${oid#??}"}/$(say "$oid" | LC_ALL=C cut -c 3-4)/$oid
			[ -f "$content" ] || continue
			[ -z "${outside-}" ] || fail outside "only git in the container can ask the remote for the LFS content of $path"
			remote_gives "$blob" "$content" </dev/null && continue
			say "$path" | report_files lfs
			break
		done
)

# remote_gives POINTER CONTENT downloads the content in an empty repository with the same
# config. LFS has no command that only asks and works with every kind of remote.
remote_gives() (
	config=$(cd "$objects/../.." && pwd)/config
	git cat-file blob "$1" >"$scratch/pointer" && rm -rf "$scratch/empty" || exit
	git cat-file blob HEAD:.lfsconfig >"$scratch/lfsconfig" 2>/dev/null
	remotes=$(git remote)
	unset GIT_DIR GIT_WORK_TREE GIT_LFS_SKIP_SMUDGE
	git init --quiet --template= "$scratch/empty" && cd "$scratch/empty" && cp ../lfsconfig .lfsconfig && git config include.path "$config" || exit
	for remote in $remotes; do
		git config remote.lfsdefault "$remote"
		within 240 sh -c 'exec git lfs smudge <../pointer' 2>/dev/null | cmp -s - "$2" && return
	done
	return 1
)
