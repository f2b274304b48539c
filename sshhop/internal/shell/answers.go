package shell

// The notes around the text of a hop_answer. They come before a launch's first note.
const (
	answerBegins NoteKind = "answer"
	answerEnds   NoteKind = "answered"
)

// maxAnswers bounds the bytes of all of a launch's answers. The rest is dropped.
const maxAnswers = 16 << 20

// Answers collects what a launch script passes to hop_answer. Its Write gets all the
// output before the first note, and keeps only what is inside an answer.
type Answers struct {
	texts []string
	text  []byte
	open  bool
	total int
}

// Take reports whether a note belongs to an answer.
func (a *Answers) Take(note Note) bool {
	if note.Kind == answerEnds {
		a.texts, a.text = append(a.texts, string(a.text)), nil
	}
	a.open = note.Kind == answerBegins
	return a.open || note.Kind == answerEnds
}

func (a *Answers) Write(p []byte) (int, error) {
	if a.open && a.total < maxAnswers {
		a.text, a.total = append(a.text, p...), a.total+len(p)
	}
	return len(p), nil
}

// Texts returns the answers that have arrived whole.
func (a *Answers) Texts() []string { return a.texts }
