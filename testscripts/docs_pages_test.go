package testscripts

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const readmePath = "../README.md"

// manualPages returns the text of the README and of each page under docs, by path.
func manualPages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../docs/*.md")
	check(t, err)
	devPaths, err := filepath.Glob("../docs/dev/*.md")
	check(t, err)
	pages := map[string]string{}
	for _, path := range slices.Concat(paths, devPaths, []string{readmePath}) {
		data, err := os.ReadFile(path)
		check(t, err)
		pages[path] = string(data)
	}
	return pages
}

func TestDocsLinksResolve(t *testing.T) {
	t.Parallel()
	pages := manualPages(t)
	for path, text := range pages {
		for _, link := range localLinks(path, text) {
			if _, err := os.Stat(link.path); err != nil {
				t.Errorf("%s has a broken link: %v", path, err)
			} else if link.anchor != "" && !slices.Contains(headingAnchors(pages[link.path]), link.anchor) {
				t.Errorf("%s links to #%s, but %s has no such heading", path, link.anchor, link.path)
			}
		}
	}
}

func TestDocsReadmeListsEveryPage(t *testing.T) {
	t.Parallel()
	pages := manualPages(t)
	_, contents, _ := strings.Cut(pages[readmePath], "\n## The manual\n")
	listed := localLinks(readmePath, contents)
	for path := range pages {
		if path != readmePath && !slices.Contains(listed, pageLink{path: path}) {
			t.Errorf("the README's table of pages lacks %s", path)
		}
	}
}

// pageLink is the target of a link. The anchor is empty for a whole file.
type pageLink struct{ path, anchor string }

var (
	fencedBlock  = regexp.MustCompile("(?ms)^```.*?^```$")
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	headingLine  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
)

// localLinks returns the links in the text of the page at path, other than those to the web.
func localLinks(path, text string) []pageLink {
	var links []pageLink
	for _, match := range markdownLink.FindAllStringSubmatch(fencedBlock.ReplaceAllString(text, ""), -1) {
		switch file, anchor, _ := strings.Cut(match[1], "#"); {
		case file == "":
			links = append(links, pageLink{path, anchor})
		case !strings.Contains(file, "://"):
			links = append(links, pageLink{filepath.Join(filepath.Dir(path), file), anchor})
		}
	}
	return links
}

// headingAnchors returns the anchors that GitHub gives a page's headings.
func headingAnchors(text string) []string {
	var anchors []string
	for _, match := range headingLine.FindAllStringSubmatch(fencedBlock.ReplaceAllString(text, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}
