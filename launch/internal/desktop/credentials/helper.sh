# shellcheck disable=SC2154 # ask.sh sets why
# This is git's credential helper in the workspace. It asks dl for a login, and stores and erases none.

[ "$1" = get ] || exit 0
# The time limit is longer than fillLimit in fill.go.
ask_newest git-login 30 "$(LC_ALL=C grep -E '^(protocol|host|path|username)=')"
case $? in
0) answer && exit ;;
2) why="$why; it takes a dl that is connected with --git-credentials" ;;
esac
printf 'dl: git gets no login: %s\n' "$why" >&2
# Without this, git would go on to prompt for one.
echo quit=1
