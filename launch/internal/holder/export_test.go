package holder

// OpenScript returns all that the Setup of an Open evaluates, for a holder whose function create is in createScript.
func OpenScript(holders Set, createScript, create string) string {
	variables, _ := Opening{}.variables()
	const given = "dl_store= dl_opening= dl_call= hop_inner_dir= hop_inner_script=\n"
	return given + openSetup + script("", holders) + checkoutScript + openScript + createScript + variables + "open_session " + create + "; list_after"
}
