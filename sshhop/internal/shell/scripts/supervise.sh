# The supervisor of a command with no pty. It is sent as one line.

# This shell's "Terminated" must not be taken for the command's own words, so the
# real stderr is handed down as descriptor 3.
exec 3>&2 2>/dev/null

# The command shares this process group, and so does each signal for it. Not every
# host knows the signals of the second line, which end with the real-time ones.
trap : HUP INT QUIT TERM USR1 USR2 ALRM PIPE ABRT VTALRM PROF XCPU XFSZ SYS TRAP ILL FPE BUS SEGV
command trap : IO PWR 16 64 63 62 61 60 59 58 57 56 55 54 53 52 51 50 49 48 47 46 45 44 43 42 41 40 39 38 37 36 35 34

sh -s "$PPID" 2>/dev/null
set -- $?
printf '\036%s\036' "@nonce@exit $1" >&3
exit "$1"
