# Takes a size in bytes, and absolute paths. Prints a line for each path: "folder", "none",
# "large" for a file over that size, or a file's checksum. It needs sum_input.

limit=$1
shift
for dropped; do
	if [ -d "$dropped" ]; then
		echo folder
	elif [ -n "$(find -L "$dropped" -size "+${limit}c" 2>/dev/null)" ]; then
		echo large
	elif [ -f "$dropped" ] && sum_input <"$dropped"; then
		echo "${sum:?}"
	else
		echo none
	fi
done
