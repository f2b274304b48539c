package preferences

import (
	"fmt"
	"slices"
	"strings"
)

// filterPolicy keeps the rules of a Starlark file that forbid a command or ask first, written anew from their parts.
// It runs nothing, so it can judge only a call whose arguments are spelled out. Any other statement counts as a rule that is lost.
func filterPolicy(text string) (kept string, stays left, _ error) {
	statements, err := splitStatements(text)
	var out strings.Builder
	allows := false
	for _, st := range statements {
		name, args, isCall := st.call()
		decision := strings.Trim(args["decision"], `"'`)
		switch {
		case isCall && name == "host_executable": // it only narrows what a rule matches, by paths of this machine
			stays.add(fmt.Sprintf("line %d", st.line), false)
		case isCall && (decision == "" || decision == "allow"):
			allows = true
		case isCall && slices.Contains([]string{"forbidden", "deny", "prompt", "prompt-user"}, decision):
			var parts []string
			for parameter := range strings.FieldsSeq("pattern host protocol decision justification") {
				if value := args[parameter]; value != "" {
					parts = append(parts, parameter+"="+value)
				}
			}
			fmt.Fprintf(&out, "%s(%s)\n", name, strings.Join(parts, ", "))
		default:
			stays.add(fmt.Sprintf("line %d", st.line), true)
		}
	}
	if allows {
		stays.add("the rules that allow", false)
	}
	return out.String(), stays, err
}

// statement is a logical line. Each token is a string with its quotes, a name or number, or one other character.
type statement struct {
	line   int
	tokens []string
	// nested means that it is part of a block, and so may not run.
	nested bool
}

// call reads a call of a known function whose arguments are strings and lists of them, and returns their text by name.
func (st statement) call() (name string, args map[string]string, ok bool) {
	parameters := map[string]string{
		"prefix_rule": "pattern decision match not_match justification", "network_rule": "host protocol decision justification", "host_executable": "name paths",
	}[st.tokens[0]]
	last := len(st.tokens) - 1
	if st.nested || parameters == "" || last < 2 || st.tokens[1] != "(" || st.tokens[last] != ")" {
		return "", nil, false
	}
	names, rest, args := strings.Fields(parameters), st.tokens[2:last], map[string]string{}
	for len(rest) > 0 {
		parameter := names[min(len(args), len(names)-1)]
		if len(rest) > 2 && rest[1] == "=" {
			parameter, rest = rest[0], rest[2:]
		}
		value, after, ok := literal(rest, 0)
		if !ok || args[parameter] != "" || !slices.Contains(names, parameter) || len(after) > 0 && after[0] != "," {
			return "", nil, false
		}
		args[parameter], rest = value, after[min(1, len(after)):]
	}
	return st.tokens[0], args, true
}

// literal reads a string, or a list of literals, from the start of tokens. No rule has lists more than two deep.
func literal(tokens []string, depth int) (text string, rest []string, ok bool) {
	if len(tokens) == 0 || depth > 2 {
		return "", nil, false
	}
	if tokens[0] != "[" {
		return tokens[0], tokens[1:], strings.ContainsAny(tokens[0], `"'`)
	}
	var items []string
	for rest = tokens[1:]; len(rest) > 0 && rest[0] != "]"; {
		if text, rest, ok = literal(rest, depth+1); !ok || len(rest) == 0 || rest[0] != "," && rest[0] != "]" {
			return "", nil, false
		}
		if items = append(items, text); rest[0] == "," {
			rest = rest[1:]
		}
	}
	return "[" + strings.Join(items, ", ") + "]", rest[min(1, len(rest)):], len(rest) > 0
}

// splitStatements drops the comments, and fails for a string or a bracket that is not closed.
func splitStatements(text string) (all []statement, _ error) {
	var current statement
	line, depth, nested := 1, 0, false
	for rest := text + "\n"; rest != ""; {
		token := nextToken(rest)
		startsLine := len(rest) > len(text) || text[len(text)-len(rest)] == '\n'
		switch {
		case token == "":
			return nil, fmt.Errorf("a string on line %d is not closed", line)
		case depth == 0 && (token == "\n" || token == ";"):
			if len(current.tokens) > 0 {
				all = append(all, current)
			}
			nested = token == ";" && (nested || slices.Contains(current.tokens, ":"))
			current = statement{}
		case token[0] == '#' || token == "\\\n" || strings.TrimSpace(token) == "":
			nested = nested || startsLine && len(current.tokens) == 0
		default:
			if len(current.tokens) == 0 {
				current.line, current.nested = line, nested
			}
			current.tokens = append(current.tokens, token)
			if len(token) == 1 {
				depth += strings.Count("([{", token) - strings.Count(")]}", token)
			}
		}
		if depth < 0 {
			return nil, fmt.Errorf("line %d closes a bracket that is not open", line)
		}
		line, rest = line+strings.Count(token, "\n"), rest[len(token):]
	}
	if len(current.tokens) > 0 {
		return nil, fmt.Errorf("the statement on line %d is not closed", current.line)
	}
	return all, nil
}

// nextToken returns the token, comment or space that text starts with, or "" for a string with no end. text ends in a line feed.
func nextToken(text string) string {
	const nameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	body := strings.TrimPrefix(text, "r")
	switch {
	case text[0] == '#':
		return text[:strings.IndexByte(text, '\n')]
	case strings.HasPrefix(text, "\\\n"):
		return text[:2]
	case body[0] != '"' && body[0] != '\'':
		return text[:max(1, len(text)-len(strings.TrimLeft(text, nameLetters)))]
	}
	quote := body[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(body, triple) {
		quote = triple
	}
	for i := len(quote); i < len(body) && (len(quote) == 3 || body[i] != '\n'); i++ {
		if body[i] == '\\' {
			i++
		} else if strings.HasPrefix(body[i:], quote) {
			return text[:len(text)-len(body)+i+len(quote)]
		}
	}
	return ""
}
