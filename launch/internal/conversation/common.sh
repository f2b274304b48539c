# What files.sh and archive.sh share.

# last_message FILE prints the number of the last line that is a message, in a conversation of the projects layout.
last_message() { grep -an -e '"type":"user"' -e '"type":"assistant"' "$1" | cut -d : -f 1 | tail -n 1; }

# sum_of COMMAND... prints the checksum of a command's output.
sum_of() { "$@" | { sum_input && echo "$sum"; }; }

# first_bytes COUNT [FILE] is head -c, which on macOS refuses a count of 0.
first_bytes() { [ "$1" = 0 ] || head -c "$@"; }
