#!/bin/sh
# Sends texts with awkward first and last characters to the session $1 on box, and
# checks that each reaches the model as one turn.
set -eu
session=$1

# try TEXT [PATTERN]: the pattern is for the prompt in model.log, if that is not the text.
try() {
	turns=$(wc -l <model.log)
	dl send box "$session" -- "$1"
	[ "$(dl wait box "$session" --timeout 60)" = idle ]
	# An agent may trim the padding, or pass it on.
	if [ "$(wc -l <model.log)" -ne $((turns + 1)) ] || ! tail -n 1 model.log | grep -q "\"prompt\":\"[^!-~]*${2:-$1} \\?\""; then
		printf 'sent: %s\nlogged: %s\n' "$1" "$(tail -n 1 model.log)"
		dl peek box "$session"
		exit 1
	fi
}

echo text >remote/README.md
echo iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg== | base64 -d >remote/a.png

try 'review @README.md'
try '@README.md and @'
try '!touch ran'
try '  !touch ran' '!touch ran'
try '?'
try '# costs $' '# costs [$]'
try "& ends in \\" '& ends in [\][\]'
try '/no/such/file is gone /'
try '- 日本語 :smile'
try "look
$PWD/remote/a.png" '.*look.*'
