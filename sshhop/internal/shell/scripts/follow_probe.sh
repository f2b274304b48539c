# Ends a probe that has come in the session's command: it runs the further steps that are
# sent. Any other line was typed for a start-up file, which turned out to be merely slow.
while IFS= read -r dl_step; do
	case $dl_step in dl_*) eval "$dl_step" ;; esac
done
