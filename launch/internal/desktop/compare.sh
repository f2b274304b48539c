# Prints a line for each path: "folder", "none", or a file's checksum. It needs sum_input.

for dropped; do
	if [ -d "$dropped" ]; then
		echo folder
	elif [ -f "$dropped" ] && sum_input <"$dropped"; then
		echo "${sum:?}"
	else
		echo none
	fi
done
