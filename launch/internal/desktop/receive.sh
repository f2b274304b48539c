# Takes a file of $2 bytes on stdin, names it $1, and prints its path. It appears whole or not at all.

trap 'rm -f "./$1.part"' EXIT
trap 'exit 1' HUP INT PIPE TERM
cat >"./$1.part" || exit
[ $(($(wc -c <"./$1.part"))) = "$2" ] || { echo 'only a part of it arrived' >&2 && exit 1; }
mv "./$1.part" "./$1" && printf '%s\n' "$PWD/$1"
