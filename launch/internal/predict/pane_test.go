package predict

import (
	"strings"
	"time"

	"aid/agents"
	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

const (
	ms   = time.Millisecond
	trip = 200 * ms
)

// pane joins a Predictor to a screen and a made-up clock, as the console does.
type pane struct {
	*Predictor
	screen *screen.Screen
	now    time.Time
	patch  screen.Patch
}

// newPane has the built-in row of this name, or else none.
func newPane(agent string, size screen.Size) *pane {
	row, _ := agents.Builtin().Find(agent)
	p := &pane{Predictor: New(row), screen: screen.New(size, 0), now: time.Unix(1, 0)}
	p.SetRoundTrip(trip)
	return p
}

func (p *pane) ask() { p.patch = p.Patch(p.screen.View(), p.now) }

func (p *pane) press(keys string) {
	for _, event := range terminal.Events([]byte(keys)) {
		p.Input(event, true, p.now)
	}
	p.ask()
}

func (p *pane) receive(output string) {
	p.screen.Feed([]byte(output))
	p.ask()
}

// wait lets time pass, and asks for a patch only at the deadlines.
func (p *pane) wait(d time.Duration) {
	end := p.now.Add(d)
	for at := p.Deadline(); !at.IsZero() && !at.After(end); at = p.Deadline() {
		p.now = at
		p.ask()
	}
	p.now = end
}

func (p *pane) guessing() bool { return len(p.patch.Cells) > 0 || p.patch.Cursor != nil }

// cells is row y as the user sees it.
func (p *pane) cells(y int) (row []screen.Cell) {
	v := p.screen.View()
	for x := range v.Size().Columns {
		row = append(row, v.Cell(x, y))
	}
	for _, placed := range p.patch.Cells {
		if placed.Y == y {
			row[placed.X] = placed.Cell
		}
	}
	return row
}

// rows is what the user sees, with a | before the cursor and a _ before each inverse cell.
func (p *pane) rows() (rows []string) {
	v := p.screen.View()
	cursor := v.Cursor()
	if p.patch.Cursor != nil {
		cursor = *p.patch.Cursor
	}
	for y := range v.Size().Rows {
		var row strings.Builder
		for x, cell := range p.cells(y) {
			if cursor == (screen.Cursor{X: x, Y: y, Visible: true}) {
				row.WriteByte('|')
			}
			if cell.Style.Inverse() {
				row.WriteByte('_')
			}
			if cell.Char != screen.WideTail {
				row.WriteRune(cell.Char)
			}
		}
		rows = append(rows, strings.TrimRight(row.String(), " "))
	}
	return rows
}
