# A copy of a partial clone is one too. read_orders sets partial, promises and patterns from Partial, in partial.go.

# become_partial gives the copy in the current directory that config and those patterns, unless it has them.
become_partial() {
	[ -n "${partial?}" ] && [ "partial $partial" != "$(cat "${own:?}/partial" 2>/dev/null)" ] || return
	printf %s "${promises?}" | while read -r key value; do git config "$key" "$value" </dev/null || exit; done || exit
	# Only patterns bring back the files that an earlier set has left out.
	[ -n "${patterns?}" ] || [ ! -e "${gitdir:?}/info/sparse-checkout" ] || { patterns='/*' && git config core.sparseCheckout true; } || exit
	[ -z "$patterns" ] || { mkdir -p "$gitdir/info" && printf %s "$patterns" >"$gitdir/info/sparse-checkout"; } || exit
}

# apply_patterns makes the checkout as sparse as its patterns say. Unlike git sparse-checkout,
# it removes only files that are as the index has them, and no ignored ones.
apply_patterns() { [ -z "$patterns" ] || plain_git read-tree -m -u HEAD HEAD; }
