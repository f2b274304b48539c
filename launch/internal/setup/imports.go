package setup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/textfile"
)

// importsFolder, in the agent's folder, holds the imported files that cannot have their own names there.
const importsFolder = "dl-imports"

// reference is an import in a file's text.
type reference struct {
	// start is the offset of written, which is the path as the text has it.
	start   int
	written string
	// target is the name of the imported file.
	target string
	// isAttached means that it is a command's or a skill's, where a relative path would start at the agent's directory.
	isAttached bool
}

// importer adds the files that a collector's instructions import, and those that these import in turn.
type importer struct {
	*collector
	// bySource has the index of each file whose imports are followed, and queue those that are still to do.
	bySource map[string]int
	queue    []int
	// taken holds the folded names in use, since a workspace may not tell them apart.
	taken map[string]bool
	// own are the tops of the checkouts that hold the agent's folder and the user's main instructions.
	own []string
	// refused are the imports that stay behind, and isRefused holds their names.
	refused   []omission
	isRefused map[string]bool
}

// newImporter needs the files that may import to have been loaded.
func (c *collector) newImporter() *importer {
	im := &importer{collector: c, bySource: map[string]int{}, taken: map[string]bool{}, isRefused: map[string]bool{}}
	for i, f := range c.files {
		mayImport := func(name string) bool { return f.name == name || within(f.name, name) && path.Ext(f.name) == ".md" }
		if f.skill == "" && slices.ContainsFunc(c.row.Setup.Imports, mayImport) {
			im.bySource[f.source], im.queue = i, append(im.queue, i)
		}
		if c.isInstructions(f) {
			im.own = append(im.own, localhost.CheckoutOf(f.source))
		}
	}
	if folder, err := filename.Real(c.folder); err == nil && len(c.row.Setup.Imports) > 0 {
		im.own = append(im.own, localhost.CheckoutOf(folder))
	}
	return im
}

// followQueue adds what follow makes of each mention in the files that are still to do.
func (im *importer) followQueue(ctx context.Context, follow func(context.Context, file, mention) (reference, bool)) {
	for ; len(im.queue) > 0 && ctx.Err() == nil; im.queue = im.queue[1:] {
		from := im.queue[0]
		for _, m := range findMentions(string(im.files[from].data)) {
			if ref, ok := follow(ctx, im.files[from], m); ok {
				im.files[from].imports = append(im.files[from].imports, ref)
			}
		}
	}
}

// refuse records once why an import of the file named from stays behind.
func (im *importer) refuse(shown, why, from string) {
	if !im.isRefused[shown] {
		im.isRefused[shown] = true
		im.refused = append(im.refused, omission{shown, why + " (" + im.show(from) + " imports it)"})
	}
}

// follow adds the file that a mention in from leads to, or records why that stays behind.
func (im *importer) follow(ctx context.Context, from file, m mention) (reference, bool) {
	written, reached, err := im.locate(from, m)
	f := file{name: im.ownName(from, unescapeSpaces(written), reached), reached: reached, shown: im.nameHere(reached)}
	var info fs.FileInfo
	if err == nil {
		f.source, err = filename.Real(reached)
	}
	if err == nil {
		info, err = os.Stat(f.source)
	}
	var why string
	switch {
	case (err != nil || info.IsDir()) && (m.isQuoted || !namesFile(unescapeSpaces(written))):
		return reference{}, false
	case errors.Is(err, fs.ErrPermission):
		why = textfile.Cause(err).Error()
	case err != nil:
		why = "there is no such file"
	default:
		why = im.distrust(ctx, from, f)
	}
	i, known := im.bySource[f.source]
	if why == "" && !known {
		i, why = len(im.files), im.add(ctx, f, info)
	}
	if why != "" {
		im.refuse(f.shown, why, from.label())
		return reference{}, false
	}
	if target := &im.files[i]; target.spare == "" && !im.isInstructions(*target) {
		target.spare = spareName(target.source)
	}
	return reference{start: m.start, written: written, target: im.files[i].name}, true
}

// locate returns the spelling of m that leads to something, and the path of that. If none does, it returns the shortest, and an error.
// claude starts a relative path at the file that a link leads to. A file beside the link is the second choice.
func (im *importer) locate(from file, m mention) (written, reached string, err error) {
	for _, written = range m.spellings() {
		for _, start := range []string{from.source, from.reached} {
			reached = filepath.Clean(im.machine.Abs(filepath.Dir(start), unescapeSpaces(written)))
			if _, err = os.Lstat(reached); err == nil {
				return written, reached, nil
			}
		}
	}
	return written, reached, err
}

// ownName is the name under which an import would need no change there, if the agent's folder were in its usual place.
func (im *importer) ownName(from file, written, reached string) string {
	if path.IsAbs(written) || strings.HasPrefix(written, "~/") || from.spare == from.name {
		name, _ := filepath.Rel(im.folder, reached)
		return name
	}
	return path.Join(path.Dir(from.name), written)
}

// nameHere spells a path of this machine as [Set.show] takes it.
func (im *importer) nameHere(file string) string {
	if name, err := filepath.Rel(im.folder, file); err == nil && filepath.IsLocal(name) && name != "." {
		return name
	}
	if name, err := filepath.Rel(im.machine.Home(), file); err == nil && filepath.IsLocal(name) {
		return "~/" + name
	}
	return file
}

// add loads an imported file, or returns why it stays behind.
func (im *importer) add(ctx context.Context, f file, info fs.FileInfo) (why string) {
	folder, _ := filename.Real(filepath.Dir(f.reached))
	isLink := filepath.Join(folder, filepath.Base(f.reached)) != f.source
	switch {
	case im.private.covers(f.reached, f.source, info):
		return whyPrivate
	case !info.Mode().IsRegular():
		return whyIrregular
	case looksSecret(f.reached, f.source, info) && (isLink || !im.isTracked(ctx, f.source)):
		return whySecret
	case !im.weights[""].plus(weight{info.Size(), 1}).fits():
		return whyTooLarge
	}
	if i := slices.IndexFunc(im.skipped, func(left omission) bool { return within(f.name, left.name) }); i >= 0 {
		return im.skipped[i].why
	}
	f.size = info.Size()
	var err error
	if f.data, err = readAtMost(f.source, f.size); err != nil {
		return textfile.Cause(err).Error()
	} else if bytes.IndexByte(f.data, 0) >= 0 {
		return "it is not text"
	}
	folded := filename.Fold(f.name)
	if f.spare = spareName(f.source); im.taken[folded] || !im.isInert(f.name) {
		f.name = f.spare
	}
	im.taken[folded], im.weights[""] = true, im.weights[""].plus(weight{f.size, 1})
	im.bySource[f.source], im.queue, im.files = len(im.files), append(im.queue, len(im.files)), append(im.files, f)
	return ""
}

// isInert reports whether an imported file may have this name there: it is Markdown in the
// agent's folder, an import can spell it, and the agent gives that place no other meaning.
func (im *importer) isInert(name string) bool {
	table := im.row.Setup
	reserved := slices.Concat(table.Instructions, table.Files, table.Skills, table.Private, []string{table.Beside, importsFolder, "~"})
	return filepath.IsLocal(name) && path.Ext(name) == ".md" && !strings.Contains("/"+name, "/.") && canSpell(name) &&
		!slices.ContainsFunc(reserved, func(place string) bool { return within(filename.Fold(name), filename.Fold(place)) })
}

// canSpell reports whether an import can name a path, once its spaces are escaped.
func canSpell(file string) bool {
	return !strings.ContainsAny(file, "#\\*`<[]") && !strings.Contains(file, "__") &&
		!strings.ContainsFunc(file, func(c rune) bool { return c != ' ' && (unicode.IsSpace(c) || unicode.IsControl(c)) })
}

// spareName is the name in importsFolder of the file at source. It keeps the extension, by which claude tells text.
func spareName(source string) string {
	const longest = 100
	base := strings.Map(func(c rune) rune {
		if isPortable(c) {
			return c
		}
		return '-'
	}, filepath.Base(source))
	return fmt.Sprintf("%s/%.6x-%s", importsFolder, sha256.Sum256([]byte(source)), base[max(0, len(base)-longest):])
}

// distrust returns why from may not import f, or "". The text of from chose that file, and so did each link on the way
// to it. If someone else may have written one of those, it can choose only a file that git shows to all who have that checkout.
func (im *importer) distrust(ctx context.Context, from, f file) string {
	if local.CheckLinks(im.machine, f.reached) != nil {
		return whyForeignLink
	}
	for _, chooser := range append(local.LinksOnTheWay(f.reached), from.source) {
		top := localhost.CheckoutOf(filepath.Dir(chooser))
		if top == "" || slices.Contains(im.own, top) && !im.checkoutAt(ctx, top).pulled() || im.checkoutAt(ctx, top).public()[f.source] {
			continue
		}
		who := "others"
		if slices.Contains(im.own, top) {
			who = "a workspace"
		}
		return who + " may have written in " + im.show(im.nameHere(top)) + ", so an import from there brings only what git tracks there, with no filter"
	}
	return ""
}

func (im *importer) isTracked(ctx context.Context, file string) bool {
	top := localhost.CheckoutOf(filepath.Dir(file))
	return top != "" && im.checkoutAt(ctx, top).tracked()[file]
}
