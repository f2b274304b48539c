# Reads a process or group, and ends it when stdin closes.
read -r target || exit
read -r _
kill -s TERM -- "$target" && sleep 1 && kill -s KILL -- "$target"
