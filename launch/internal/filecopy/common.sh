# What send.sh and receive.sh share.

# GNU tar would read a backslash in a name as an escape, and that of macOS would add and merge entries of its own.
export TAR_OPTIONS=--no-unquote COPYFILE_DISABLE=1 TAR_READER_OPTIONS='tar:!mac-ext'
command -v tar >/dev/null || [ "$1" = staged ] || fail no-tar

exists() { [ -e "$1" ] || [ -h "$1" ]; }
