# Prints a line for each program that is named: its path, or "off " and its path
# if it is in a usual place that is not on PATH, or nothing.
for name; do
	command -v -- "$name" && continue
	for path in ~/.local/bin/"$name" ~/.npm-global/bin/"$name" ~/.bun/bin/"$name" ~/.nvm/versions/node/*/bin/"$name"; do
		[ -x "$path" ] && printf 'off %s\n' "$path" && continue 2
	done
	echo
done
