package shtest

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

type set map[string]bool

// usage is what the code that a script can reach does with names.
type usage struct {
	// needed are the variables that are read with no default.
	set, read, needed set
	commands          set
	// functions has every definition, reached or not.
	functions map[string][]*syntax.Stmt
	reached   set
}

func parse(text string) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(text), "")
}

func usageOf(text string) (*usage, error) {
	file, err := parse(text)
	if err != nil {
		return nil, err
	}
	u := &usage{set{}, set{}, set{}, set{}, map[string][]*syntax.Stmt{}, set{}}
	for node := range syntax.Preorder(file) {
		if function, ok := node.(*syntax.FuncDecl); ok {
			u.functions[function.Name.Value] = append(u.functions[function.Name.Value], function.Body)
		}
	}
	syntax.Walk(file, u.visit)
	return u, nil
}

func (u *usage) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.FuncDecl:
		return false // until it is reached
	case *syntax.CallExpr:
		u.call(node)
	case *syntax.WordIter:
		u.set[node.Name.Value] = true
		u.mention(node.Items)
	case *syntax.ParamExp:
		u.read[node.Param.Value] = true
		if node.Exp == nil || !strings.ContainsAny(node.Exp.Op.String(), "-+") {
			u.needed[node.Param.Value] = true
		}
	case *syntax.ArithmExp:
		syntax.Walk(node.X, func(inner syntax.Node) bool {
			word, isWord := inner.(*syntax.Word)
			if isWord && syntax.ValidName(word.Lit()) {
				u.read[word.Lit()], u.needed[word.Lit()] = true, true
			}
			return !isWord
		})
	}
	return true
}

func (u *usage) call(call *syntax.CallExpr) {
	if len(call.Args) == 0 {
		for _, assign := range call.Assigns {
			u.set[assign.Name.Value] = true
			if assign.Value != nil {
				u.mention([]*syntax.Word{assign.Value})
			}
		}
		return
	}
	command, args := call.Args[0].Lit(), call.Args[1:]
	u.commands[command] = true
	u.mention(call.Args[:1])
	switch command {
	case "read":
		for _, arg := range args {
			if syntax.ValidName(arg.Lit()) {
				u.set[arg.Lit()] = true
			}
		}
	case "export": // for a child to read
		for _, arg := range args {
			if start, ok := arg.Parts[0].(*syntax.Lit); ok {
				name, _, assigns := strings.Cut(start.Value, "=")
				u.read[name] = true
				if assigns {
					u.set[name] = true
				}
			}
		}
	case "trap":
		code := args[0].Lit()
		if quoted, ok := args[0].Parts[0].(*syntax.SglQuoted); ok {
			code = quoted.Value
		}
		if file, err := parse(code); err == nil {
			syntax.Walk(file, u.visit)
		}
	case "fail", "say", "echo", "printf", "git": // their words are no functions
	default:
		u.mention(args)
	}
}

// mention reaches the functions that the words may name, since any command may run its
// arguments or a variable. A word such as "${holder}_show" may name each function that ends so.
func (u *usage) mention(words []*syntax.Word) {
	for _, word := range words {
		suffix := suffixOf(word)
		for name, bodies := range u.functions {
			if !u.reached[name] && (name == word.Lit() || suffix != "" && strings.HasSuffix(name, suffix)) {
				u.reached[name] = true
				syntax.Walk(bodies[len(bodies)-1], u.visit)
			}
		}
	}
}

// suffixOf returns the _show of "${holder}_show", and "" for a word of another form.
func suffixOf(word *syntax.Word) string {
	if quoted, ok := word.Parts[0].(*syntax.DblQuoted); ok && len(quoted.Parts) == 2 {
		if end, ok := quoted.Parts[1].(*syntax.Lit); ok && strings.HasPrefix(end.Value, "_") {
			return end.Value
		}
	}
	return ""
}
