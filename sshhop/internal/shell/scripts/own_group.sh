# Runs the supervisor that is in $1 as the leader of a process group. sshd has seen to
# that already. dropbear and Tailscale SSH leave a command with no pty in their own
# group, where its "kill 0" would hit them, and where its orphans cannot be told from
# other processes. setsid keeps the process id.
kill -0 -$$ 2>/dev/null || ! command -v setsid >/dev/null || exec setsid sh -c "$1"
eval "$1"
