package activity

import "testing"

func TestChanges(t *testing.T) {
	for name, steps := range map[string]string{
		"a start is no turn":             "idle 2s +rests +",
		"a turn":                         "idle 2s working idle 99ms +rests,works 1ms +ends-turn 1h +",
		"turns that nobody has asked of": "working idle 1s working idle 1s +works,ends-turn,works,ends-turn",
		"a turn seen only by its end":    "idle 2s +rests prompt began 1s +works,ends-turn",
		"a turn behind an odd screen":    "working unknown 2s idle 2s +works,rests,ends-turn",
		"a command is no turn":           "idle 2s +rests command 3s +works,rests",
		"a prompt that is not taken":     "idle 2s +rests prompt dropped 1s +works,rests",
		"a menu is no turn":              "idle 2s blocked:a 1s idle 1s +rests,blocks:a,rests",
		"a question that is refused":     "working blocked:a 1s idle 1s +works,blocks:a,ends-turn",
		"two questions":                  "blocked:a 1s blocked:b 1s +blocks:a,blocks:b",
		"one question, drawn in parts":   "blocked 10ms + blocked:a 49ms + 1ms +blocks:a",
		"a question that is redrawn":     "blocked:a 1s unknown 10ms blocked:a 1h +blocks:a",
		"the same question again":        "blocked:a 1s answer 2s +blocks:a 2s +blocks:a 1h +",
		"an answer that takes effect":    "blocked:a 1s answer working 1h +blocks:a,works",
		"a question and then the end":    "blocked:a exit:blocks:a,exits",
	} {
		t.Run(name, func(t *testing.T) { play(t, steps) })
	}
}
