package setup

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
)

// followAttachments adds the files that commands and skills bring in with @~/path. It needs all files to have been loaded.
func (im *importer) followAttachments(ctx context.Context) {
	// Rebuild the index, since leaving out skills has shifted the positions in files.
	clear(im.bySource)
	for i, f := range im.files {
		if _, known := im.bySource[f.source]; !known || f.spare != "" {
			im.bySource[f.source] = i
		}
		isPrompt := f.skill == "" && path.Ext(f.name) == ".md" || f.name == f.skill+"/SKILL.md"
		if isPrompt && f.imports == nil && slices.ContainsFunc(im.row.Setup.Attaches, func(folder string) bool { return within(f.name, folder) }) {
			im.queue = append(im.queue, i)
		}
	}
	im.followQueue(ctx, im.attach)
}

// attach is [importer.follow] for a command or a skill. There a relative path is the project's,
// and one that is not Markdown, such as a log or ~/.zshrc, may well mean the workspace's own file.
func (im *importer) attach(ctx context.Context, from file, m mention) (ref reference, ok bool) {
	if !path.IsAbs(m.word) && !strings.HasPrefix(m.word, "~/") {
		return ref, false
	}
	written, reached, err := im.locate(from, m)
	if err != nil || localhost.IsDir(reached) {
		return ref, false
	}
	switch i, goes := im.indexOf(reached); {
	case goes && im.files[i].spare == "":
		ref, ok = reference{start: m.start, written: written, target: im.files[i].name}, true
	case goes || path.Ext(reached) == ".md":
		ref, ok = im.follow(ctx, from, m)
	default:
		im.refuse(im.nameHere(reached), "a command or a skill brings only Markdown files", from.label())
	}
	ref.isAttached = true
	return ref, ok
}

// indexOf finds the file at a path of this machine among those that go.
func (im *importer) indexOf(reached string) (i int, ok bool) {
	source, _ := filename.Real(reached)
	i, ok = im.bySource[source]
	return i, ok
}

// refuseProject records the files outside the checkout at top that its own instructions import.
// A workspace or a stranger may have written those, so they choose nothing that is sent.
func (im *importer) refuseProject(top string) {
	const longest = 1 << 20
	for _, name := range im.row.Setup.InProject {
		from := file{source: filepath.Join(top, name), reached: filepath.Join(top, name)}
		info, err := os.Stat(from.source)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, _ := readAtMost(from.source, min(info.Size(), longest)) // the agent could not read it either
		for _, m := range findMentions(string(text)) {
			_, reached, err := im.locate(from, m)
			if _, goes := im.indexOf(reached); err == nil && !goes && !within(reached, top) && !localhost.IsDir(reached) {
				im.refuse(im.nameHere(reached), "a project cannot choose what is sent, so import it from your own instructions", im.nameHere(from.source))
			}
		}
	}
}
