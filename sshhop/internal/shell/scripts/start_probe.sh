# Runs a probe that has come in the session's command. The arguments are its lines.

exec 3>&2 2>/dev/null

# The environment keeps the text out of the process list, which start-up files may search.
dl_probe=$(printf '%b\n' "$@")
export dl_probe

# As under a supervisor, the probe's sh must not lead the process group, or it would
# kill itself along with a start-up file that hangs.
exec sh -c 'sh -c "eval \"\$dl_probe\""; exit'
