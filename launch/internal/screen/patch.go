package screen

// Patch is what to show in place of a part of a Screen. The zero value changes nothing.
type Patch struct {
	// Cells may come in any order, and a later one covers an earlier one. A wide character
	// takes the next column too, so cells with WideTail are ignored.
	Cells []Placed
	// Cursor is nil to leave the cursor as the program has it.
	Cursor *Cursor
}

// Placed is a cell at column X of row Y.
type Placed struct {
	X, Y int
	Cell
}
