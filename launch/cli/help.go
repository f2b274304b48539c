package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"
)

// Workspaces is the part of help that says how a workspace is spelt.
const Workspaces = `WS is local, a name from dl ls, [user@]host[:dir], owner/repo[@branch], a git
URL or a ./folder. Leave it out to pick one.
`

// Synopsis is the command with its positional arguments.
func (g *Grammar) Synopsis() string {
	words := []string{g.name}
	for _, arg := range g.parser.Model.Positional {
		word := placeholder(arg)
		isPhrase := strings.Contains(word, " ") // it says itself what repeats and what is needed
		if arg.IsSlice() && !isPhrase {
			word += "..."
		}
		if !arg.Required && !isPhrase {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// FlagHelp lists the flags by group, to fit one screen. If line holds -v, it
// explains each flag instead.
func (g *Grammar) FlagHelp(line Line) string {
	if line.Has("verbose") {
		return g.FlagTable()
	}
	var titles []string
	groups := map[string][]string{}
	for _, flag := range g.flags() {
		if flag.Group == nil {
			continue
		}
		title := flag.Group.Title
		if !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
		groups[title] = append(groups[title], g.brief(flag))
	}
	last := titles[len(titles)-1]
	groups[last] = append(groups[last], "-h", "-hv (explains each flag)")
	var b strings.Builder
	for _, title := range titles {
		b.WriteString(Wrap(title, groups[title]))
	}
	return b.String()
}

// brief is the shortest spelling of a flag, with its opposite.
func (g *Grammar) brief(flag *kong.Flag) string {
	spelt := "--" + flag.Name
	switch no := flag.Tag.Get("no"); {
	case no != "":
		spelt = fmt.Sprintf("-%c|-%s", flag.Short, no)
	case g.lookup("--no-"+flag.Name) != nil:
		spelt = "--[no-]" + flag.Name
	case flag.Short != 0:
		spelt = "-" + string(flag.Short)
	}
	return strings.TrimSpace(spelt + " " + placeholder(flag.Value))
}

// FlagTable explains each flag on a line of its own.
func (g *Grammar) FlagTable() string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, flag := range g.flags() {
		if flag.Hidden || flag.Name == "help" {
			continue
		}
		short := "   "
		if flag.Short != 0 {
			short = fmt.Sprintf("-%c,", flag.Short)
		}
		fmt.Fprintf(table, "  %s --%s %s\t%s\n", short, flag.Name, placeholder(flag.Value), flag.OrigHelp)
	}
	_ = table.Flush() // a Builder takes everything
	return b.String()
}

// Wrap sets items beside a title, on as many 80-column lines as they need.
func Wrap(title string, items []string) string {
	const format, width = "%-8s", 80
	text, line := "", fmt.Sprintf(format, title)
	for _, item := range items {
		if len(line)+2+len(item) > width {
			text, line = text+line+"\n", fmt.Sprintf(format, "")
		}
		line += "  " + item
	}
	return text + line + "\n"
}
