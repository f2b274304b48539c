# Ends a session of dl's own holder. See remove.sh.

# dl_end leaves the work to the holder's command "end". The rest is for an older holder, which lacks that.
dl_end() {
	if ! keeps_jobs && survivors=$(holder end 2>/dev/null); then
		[ -z "$survivors" ] || fail survivors "${survivors% }"
	elif dl_clients >/dev/null; then
		# A holder that answers, or is frozen, shows that the stored pid is still its own. It leads the Unix session.
		keeps_jobs || hang_up false "$(line holder)" "$(line holder)"
		dl_kill_holder
	else
		keeps_jobs || end_remains "$(line holder)" "$(line pid)"
	fi
}
