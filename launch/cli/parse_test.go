package cli

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"aid/launch"
)

type testLine struct {
	Words []string `arg:"" optional:""`
	launch.Flags
	Aid []string
}

func parse(args ...string) (testLine, error) {
	var got testLine
	g := New("test", &got)
	err := g.Parse(g.Scan(args))
	return got, err
}

// What aid spells, dl must read back, whatever bytes the values hold. Every
// field is filled by reflection, so one that is added and not spelt fails here.
func TestFlagsSurviveTheExec(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var flags launch.Flags
		var agent launch.Agent
		fillRandomly(random, reflect.ValueOf(&flags).Elem())
		fillRandomly(random, reflect.ValueOf(&agent).Elem())
		flags.Transport = "native"
		agent.Args = append(agent.Args, "")

		got, err := parse(slices.Concat(flags.Args(), agent.Flags())...)
		if err != nil || !reflect.DeepEqual(got.Flags, flags) {
			t.Fatalf("%q came back as %q, %v", flags.Args(), got.Args(), err)
		}
		if back := launch.ParseAgent(got.Aid); !reflect.DeepEqual(*back, agent) {
			t.Fatalf("%#v came back as %#v", agent, *back)
		}
	}
}

func fillRandomly(random *rand.Rand, v reflect.Value) {
	pieces := []string{"a", ",", "\\,", "=", "-", "--", " ", "\n", "\xff", "é", `"`, "${x}", "<"}
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fillRandomly(random, field)
		}
	case reflect.Pointer:
		if random.IntN(3) > 0 {
			v.Set(reflect.New(v.Type().Elem()))
			fillRandomly(random, v.Elem())
		}
	case reflect.Slice:
		for i := range random.IntN(3) {
			v.Set(reflect.Append(v, reflect.ValueOf("")))
			fillRandomly(random, v.Index(i))
		}
	case reflect.String:
		for range 1 + random.IntN(4) {
			v.SetString(v.String() + pieces[random.IntN(len(pieces))])
		}
	case reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	default:
		v.SetInt(random.Int64N(1 << 40))
	}
}

func TestSpellings(t *testing.T) {
	for line, want := range map[string]testLine{
		"a -v b -C d c":          {Words: []string{"a", "b", "c"}, Flags: launch.Flags{Verbose: true, Cwd: "d"}},
		"-vtbmain":               {Flags: launch.Flags{Verbose: true, TTY: new(true), Branch: new("main")}},
		"-t -T":                  {Flags: launch.Flags{TTY: new(false)}},
		"-T -t -T -t":            {Flags: launch.Flags{TTY: new(true)}},
		"--no-persist --persist": {Flags: launch.Flags{Persist: new(true)}},
		"-eA=1,2 -e B --env=-C":  {Flags: launch.Flags{Env: []string{"A=1,2", "B", "-C"}}},
		"--timeout 1.5":          {Flags: launch.Flags{Timeout: 1500 * time.Millisecond}},
		"--max-output 100":       {Flags: launch.Flags{MaxOutput: 100}},
		"--max-output 64k":       {Flags: launch.Flags{MaxOutput: 64 << 10}},
		"--max-output 1.5MiB":    {Flags: launch.Flags{MaxOutput: 3 << 19}},
		"--max-output 2GB":       {Flags: launch.Flags{MaxOutput: 2 << 30}},
		"- \xff -- -v":           {Words: []string{"-", "\xff"}},
	} {
		if got, err := parse(strings.Split(line, " ")...); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q %q, %v", line, got.Words, got.Args(), err)
		}
	}
}

func TestBadSpellings(t *testing.T) {
	for line, want := range map[string]string{
		"-C":                    "-C needs a value",
		"-e -v":                 "-e needs a value",
		"--cwd=":                "--cwd: the value is empty",
		"--rm=false":            "--rm takes no value",
		"-batch":                "unknown flag -batch",
		"-vé":                   "unknown flag -é",
		"--=x":                  "unknown flag --",
		"--transport fast":      "expected one of auto, native, openssh",
		"--timeout 0":           "expected a time",
		"--timeout=-1s":         "expected a time",
		"--timeout NaN":         "expected a time",
		"--max-output 0":        "expected a size",
		"--max-output 1x":       "expected a size",
		"--max-output K":        "expected a size",
		"--max-output 9999999T": "expected a size",
	} {
		if _, err := parse(strings.Split(line, " ")...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
