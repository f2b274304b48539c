package testscripts

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for a part of a shell word or a Go string that is only known at run time.
const unknown = "__unknown__"

// shellCode is a piece of the product's shell, and the file that has it.
type shellCode struct{ file, text string }

// looksLikeShell tells the strings that are code from those that are prose or patterns.
var looksLikeShell = regexp.MustCompile(`"\$[a-z\d@{(]|"\$[A-Z]+"|=\$\(|^\$\([a-z]|\d>/dev/null|; (do|then) |^exec [a-z]+\n| \|\| [a-z]`)

// productShell returns every .sh file outside the tests, and every Go string there that looks like shell and parses.
func productShell(t *testing.T) (all []shellCode) {
	t.Helper()
	for _, top := range []string{"agents", "cmd", "launch", "sshhop"} {
		check(t, fs.WalkDir(os.DirFS(".."), top, func(file string, entry fs.DirEntry, err error) error {
			isGo := strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go")
			if err != nil || entry.IsDir() || strings.Contains(file, "/testdata/") || !isGo && filepath.Ext(file) != ".sh" {
				return err
			}
			text, err := os.ReadFile(filepath.Join("..", file))
			if !isGo {
				all = append(all, shellCode{file, string(text)})
				return err
			}
			for _, code := range shellInGo(t, string(text)) {
				all = append(all, shellCode{file, code})
			}
			return err
		}))
	}
	return all
}

func shellInGo(t *testing.T, source string) (found []string) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	check(t, err)
	ast.Inspect(file, func(node ast.Node) bool {
		text := goString(node)
		if text == unknown || !looksLikeShell.MatchString(text) {
			return true
		}
		// The string may end where Go adds a command.
		for _, code := range []string{text, text + unknown} {
			if _, err := parseShell(code); err == nil {
				found = append(found, code)
				return false
			}
		}
		return true
	})
	return found
}

// goString returns the value of a string, or of a sum of strings.
func goString(node ast.Node) string {
	switch node := node.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(node.Value); err == nil {
			return text
		}
	case *ast.BinaryExpr:
		if node.Op == token.ADD {
			return goString(node.X) + goString(node.Y)
		}
	}
	return unknown
}

func parseShell(text string) (*syntax.File, error) {
	return syntax.NewParser(syntax.KeepComments(true), syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(text), "")
}

var escapeInQuotes = regexp.MustCompile("\\\\([$`\"\\\\])")

// wordText returns a word without its quotes.
func wordText(parts []syntax.WordPart, inQuotes bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if inQuotes {
				text.WriteString(escapeInQuotes.ReplaceAllString(part.Value, "$1"))
			} else {
				text.WriteString(strings.TrimPrefix(part.Value, `\`))
			}
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(wordText(part.Parts, true))
		default:
			text.WriteString(unknown)
		}
	}
	return text.String()
}

// withInnerCode parses a script, and the code that it has in quotes: for sh -c, trap or eval, or in a variable.
func withInnerCode(text string) (map[string]*syntax.File, error) {
	file, err := parseShell(text)
	if err != nil {
		return nil, err
	}
	all := map[string]*syntax.File{text: file}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		for _, code := range innerCode(call) {
			inner, _ := withInnerCode(code) // a part that is unknown may keep it from parsing
			maps.Copy(all, inner)
		}
	}
	return all, nil
}

func innerCode(call *syntax.CallExpr) (found []string) {
	for _, assign := range call.Assigns {
		if assign.Value != nil && looksLikeShell.MatchString(wordText(assign.Value.Parts, false)) {
			found = append(found, wordText(assign.Value.Parts, false))
		}
	}
	words := wordsOf(call)
	for i, word := range words {
		before := " " + strings.Join(words[:i], " ")
		isScript := strings.HasSuffix(before, "sh -c") || before == " trap" || before == " eval"
		if isScript && word != "-" || strings.Contains(before, "sh -c ") && looksLikeShell.MatchString(word) {
			found = append(found, word)
		}
	}
	return found
}

func wordsOf(call *syntax.CallExpr) (words []string) {
	for _, arg := range call.Args {
		words = append(words, wordText(arg.Parts, false))
	}
	return words
}
