package screen

import "bytes"

// Faint says for each byte of [Screen.Text] whether it is drawn faint, as a placeholder is.
func (s *Screen) Faint() (faint []bool) {
	var text []byte
	for _, r := range s.grid.rows {
		for _, c := range r.cells {
			for text = c.appendText(text); len(faint) < len(text); {
				faint = append(faint, Style{c.style}.Faint())
			}
		}
		text = append(bytes.TrimRight(text, " "), '\n')
		faint = append(faint[:len(text)-1], false)
	}
	return faint
}
