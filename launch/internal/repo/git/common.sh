# Helpers that every job uses. git.go joins this file with the others that a job
# needs, after the function fail. The codes for that are in error.go.

unset CDPATH GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY
unset GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS
# With these the ls and the grep of macOS would colour their output.
unset CLICOLOR_FORCE GREP_OPTIONS
export GIT_TERMINAL_PROMPT=0 GIT_OPTIONAL_LOCKS=0 GIT_NO_LAZY_FETCH=1

newline='
'

say() { printf '%s\n' "$*"; }

# bash's own pwd -P keeps the case that was typed, while git and lsof spell a path as the disk does.
# shellcheck disable=SC3028 # a shell that does not set it asks the system
case ${OSTYPE-} in (darwin*) pwd() { /bin/pwd "$@"; } ;; esac

# offline keeps a partial clone from fetching what it lacks, with a git that is too old for GIT_NO_LAZY_FETCH.
offline() { export GIT_ALLOW_PROTOCOL=file; }

has() { git show-ref --verify --quiet "$1"; }

first_remote() { git remote | LC_ALL=C grep -x origin || git remote | head -n 1; }

# is_under PATH FOLDER succeeds if PATH is FOLDER or lies inside it.
is_under() {
	case $1/ in ("$2"/*) return 0 ;; esac
	return 1
}

# within SECONDS COMMAND... runs a command with a time limit, so that a remote
# that does not answer cannot hold up a launch.
within() (
	if command -v timeout >/dev/null; then
		timeout "$@" &
	elif command -v perl >/dev/null; then
		# macOS has no timeout. Like that, this ends the command's children too.
		perl -e 'setpgrp; $SIG{ALRM} = $SIG{TERM} = sub { $SIG{TERM} = "DEFAULT"; kill TERM => 0 }; alarm shift; exit !!system @ARGV' "$@" &
	else
		shift
		"$@" &
	fi
	trap 'kill $!' HUP INT QUIT TERM
	wait $!
)

# worktrees prints the path of each worktree, the main one first.
worktrees() (
	list=$(git worktree list --porcelain) || exit
	say "$list" | LC_ALL=C sed -n 's/^worktree //p'
)

# submodules prints the path of each submodule, checked out or not. A path with
# a control character, a quote or a backslash comes in git's double quotes.
submodules() (
	# The index can be huge, so it is filtered on the way. The last line tells that git succeeded.
	entries=$({ git -c core.fsmonitor=false -c core.quotePath=false ls-files --stage && say end; } | LC_ALL=C grep -e '^160000 ' -e '^end$')
	[ "$(say "$entries" | tail -n 1)" = end ] || exit
	say "$entries" | sed '$d' | LC_ALL=C cut -f 2-
)

command -v git >/dev/null || fail no-git "git is not installed there"
