#!/bin/sh
# Stands before a program, through a link of that name. The link cut.d beside it leads to the test's folder.
# It lets one call with the word in the file trap pass for each folder skip.N. After the next, it writes
# its process group to the file hit, and waits until that has been removed.
cut=${0%/*}/cut.d
"$cut/system/${0##*/}" "$@"
status=$?
# shellcheck disable=SC2123 # the real programs, which do not pause
PATH=$cut/system
{ read -r word <"$cut/trap"; } 2>/dev/null || exit $status
case " ${0##*/} $* " in (*" $word "*) ;; (*) exit $status ;; esac
for skip in "$cut"/skip.*; do
	! rmdir "$skip" 2>/dev/null || exit $status
done
mv "$cut/trap" "$cut/sprung" 2>/dev/null || exit $status
ps -o pgid= -p $$ >"$cut/hit.new" && mv "$cut/hit.new" "$cut/hit"
while [ -e "$cut/hit" ]; do sleep 0.01; done
exit $status
