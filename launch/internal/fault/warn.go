package fault

// WarnAll gives the user each of warnings.
func WarnAll(ui interface{ Warn(msg string) }, warnings []string) {
	for _, warning := range warnings {
		ui.Warn(warning)
	}
}
