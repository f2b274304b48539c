package preferences

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"aid/agents"
	"aid/launch/internal/fault"
)

// ownArgs is what the agent's arguments already say, whether the user typed them or aid added them.
type ownArgs struct {
	// named holds each flag, and each key that one sets.
	named        map[string]bool
	profile      string
	isSubcommand bool
	// The row's Flag has either an object or the name of a file there, if it is given.
	inline table
	file   string
}

// lastUse finds the last of flags before any --. It is argv[from:to], and to is 0 if there is none.
func lastUse(argv []string, flags ...string) (value string, from, to int) {
	for i := 1; i < len(argv) && argv[i] != "--"; i++ {
		for _, flag := range flags {
			rest, found := strings.CutPrefix(argv[i], flag)
			switch {
			case !found || flag == "":
			case rest == "" && i+1 < len(argv):
				value, from, to = argv[i+1], i, i+2
			case strings.HasPrefix(rest, "=") || rest != "" && len(flag) == 2:
				value, from, to = strings.TrimPrefix(rest, "="), i, i+1
			}
		}
		i = max(i, to-1)
	}
	return value, from, to
}

func readOwnArgs(row agents.Agent, argv []string) (own ownArgs, err error) {
	p := row.Preferences
	own.named = map[string]bool{}
	for i := 1; i < len(argv) && argv[i] != "--"; i++ {
		// A key is named in -c KEY=VALUE, --config=KEY=VALUE and -cKEY=VALUE.
		name, rest, hasValue := strings.Cut(argv[i], "=")
		isFlag := strings.HasPrefix(name, "-")
		if isFlag || hasValue {
			own.named[strings.TrimSpace(name)] = true
		}
		if key, _, isSet := strings.Cut(rest, "="); isFlag && isSet {
			own.named[key] = true
		}
		if len(p.Args) > 0 && hasValue {
			own.named[strings.TrimPrefix(name, p.Args[0])] = true
		}
	}
	own.isSubcommand = len(argv) > len(row.Command) && slices.Contains(p.Subcommands, argv[len(row.Command)])
	if name, _, _ := lastUse(argv, p.Profiles.Flags...); isMadeOf(name, "_-") {
		own.profile = name
	}
	value, _, _ := lastUse(argv, p.Flag)
	if !strings.HasPrefix(strings.TrimSpace(value), "{") {
		own.file = value
	} else if own.inline, err = parse(".json", value); err != nil {
		return own, own.badInline(row, err)
	}
	return own, nil
}

func (ownArgs) badInline(row agents.Agent, cause error) error {
	return fault.New(fault.Usage, "cannot add your preferences to your %s: %w", row.Preferences.Flag, cause).WithHint(noSetupHint)
}

// overrules reports whether the arguments set this key, or something that it must yield to. What forbids never yields.
func (o ownArgs) overrules(s setting) bool {
	return !s.forbids() && (o.named[s.key()] || slices.ContainsFunc(s.Unless, func(name string) bool { return o.named[name] }))
}

// merged returns the value for the row's Flag: theirs, with the settings that it does not decide, and with all of both's rules.
// dir is the folder of the file that theirs came from, or "". It returns "" for a row with no Flag.
func (s *Set) merged(theirs table, dir string) (string, error) {
	if s.row.Preferences.Flag == "" {
		return "", nil
	}
	doc := table{}
	if theirs != nil {
		doc, _ = parse(".json", encode(theirs)) // a copy
	}
	if dir != "" {
		s.anchorAll(doc, dir)
	}
	for _, one := range s.settings {
		if !one.forbids() && slices.ContainsFunc(one.Unless, func(key string) bool { return theirs[key] != nil }) {
			continue
		}
		last := len(one.names) - 1
		parent, name := makeWithin(doc, one.names[:last]), one.names[last]
		if !one.forbids() {
			if _, decided := parent[name]; parent != nil && !decided {
				parent[name] = one.value
			}
			continue
		}
		first, isList := texts(parent[name])
		if parent == nil || parent[name] != nil && !isList {
			return "", fmt.Errorf("%s is not a list of rules there", one.key())
		}
		mine, _ := texts(one.value)
		if one.Kind == agents.Rules {
			mine = translated(mine, s.machine.Home(), s.counterparts)
		}
		// Mine come last, where no exception of theirs, spelled with !, can cancel one.
		parent[name] = union(first, mine)
	}
	return encode(doc), nil
}

// anchorAll spells out the paths in doc that start at its file, in dir, since the merged file lies elsewhere.
func (s *Set) anchorAll(doc table, dir string) {
	eachList := func(names []string, change func([]string) []string) {
		parent := within(doc, names)
		for name, value := range parent {
			if items, isList := texts(value); isList {
				parent[name] = change(items)
			}
		}
	}
	for _, p := range s.row.Preferences.Keys {
		if names := strings.Split(p.Key, "."); p.Kind == agents.Rules {
			eachList(names[:len(names)-1], func(rules []string) []string { return anchored(rules, dir) })
		}
	}
	eachList(strings.Split(s.row.Preferences.RelativePaths, "."), func(paths []string) []string {
		for i, p := range paths {
			if !path.IsAbs(p) && !strings.HasPrefix(p, "~") {
				paths[i] = path.Join(dir, p)
			}
		}
		return paths
	})
}

// words returns the arguments for one setting, and whether each key that they name has a value.
// There are none for a row with a Flag, or for a key that only fills another's words.
func (s *Set) words(one setting) (words []string, complete bool) {
	p := s.row.Preferences
	if p.Flag != "" {
		return nil, true
	}
	if words = slices.Clone(one.Args); len(words) == 0 {
		words = slices.Clone(p.Args)
	}
	plain := func(value any) string {
		if text, isText := value.(string); isText {
			return text
		}
		return encode(value)
	}
	slots := []string{agents.KeySlot, one.key(), agents.ValueSlot, plain(one.value), agents.TOMLSlot, encode(one.value)}
	for _, known := range p.Keys {
		slot := "{" + known.Key + "}"
		if i := slices.IndexFunc(s.settings, func(other setting) bool { return other.key() == known.Key }); i >= 0 {
			slots = append(slots, slot, plain(s.settings[i].value))
		} else if strings.Contains(strings.Join(words, " "), slot) {
			return nil, false
		}
	}
	fill := strings.NewReplacer(slots...)
	for i, word := range words {
		words[i] = fill.Replace(word)
	}
	return words, true
}
