package daemon

import (
	"os"

	"aid/launch/internal/screen"
	"aid/sshhop/environ"
)

// agentHost is the transcript.Host of this session.
type agentHost struct{ model *screen.Follower }

// Processes leaves out those that have left the terminal, as an agent's tools do.
func (agentHost) Processes() []int {
	all, _ := listProcesses() // without them, no record is found
	holder := os.Getpid()
	family := []int{holder}
	for i := 0; i < len(family); i++ {
		for _, p := range all {
			if p.parent == family[i] && p.session == holder {
				family = append(family, p.pid)
			}
		}
	}
	return family[1:]
}

func (agentHost) Getenv(pid int, name string) string { return environ.Get(environOf(pid), name) }

func (agentHost) OpenFiles(pid int) []string { return openFilesOf(pid) }

func (agentHost) Start(pid int) string { return startOf(pid) }

func (h agentHost) Screen() (text string) {
	h.model.With(func(model *screen.Screen) { text = model.Text() })
	return text
}
