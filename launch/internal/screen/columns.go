package screen

// Columns returns how many columns a line of text takes on a terminal.
func Columns(text string) (n int) {
	for _, char := range text {
		n += cellsOf(char)
	}
	return n
}
