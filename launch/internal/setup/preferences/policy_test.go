package preferences

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestFilterPolicy(t *testing.T) {
	const rm = `prefix_rule(pattern=["rm"], decision="forbidden")` + "\n"
	for _, c := range []struct{ text, kept, lost string }{
		{rm, rm, ""},
		{`prefix_rule(["rm"], "forbidden")`, rm, ""},
		{"# it's (\nprefix_rule(\n  decision = \"forbidden\", # allow\n  pattern = [\"rm\",],\n  match = [\"rm x\"],\n)\n", rm, ""},
		{`prefix_rule(pattern=["ls"]); prefix_rule(pattern=["forbidden"], decision="allow", justification='decision="forbidden"')`, "", ""},
		{`prefix_rule(pattern=["git", ['push', r"a\b"]], decision='prompt', justification="""a "b")""")`,
			`prefix_rule(pattern=["git", ['push', r"a\b"]], decision='prompt', justification="""a "b")""")` + "\n", ""},
		{`network_rule(host="a", protocol="https", decision="deny")`, `network_rule(host="a", protocol="https", decision="deny")` + "\n", ""},
		{`host_executable(name="git", paths=["/bin/git"])`, "", ""},
		{"for c in ['a']:\n  " + rm + rm, rm, "line 1, line 2"},
		{"if False: pass; " + rm, "", "line 1, line 1"},
		{`prefix_rule(pattern=TOOLS, decision="forbidden")`, "", "line 1"},
		{`prefix_rule(pattern=["a"], decision="forbidden" and "allow")`, "", "line 1"},
		{`prefix_rule(pattern=[prefix_rule(["sh"])], decision="forbidden")`, "", "line 1"},
		{`prefix_rule(pattern=["a"], decision="forbidden") or prefix_rule(["sh"])`, "", "line 1"},
	} {
		kept, stays, err := filterPolicy(c.text)
		if lost := strings.Join(stays.forbidding, ", "); err != nil || kept != c.kept || lost != c.lost {
			t.Errorf("%s: kept %q, lost %q, %v", c.text, kept, lost, err)
		}
	}
}

// In any spacing, just the rules that restrict are kept. In a damaged file, no rule that allows is.
func TestFilterPolicyOnRandomFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 3000 {
		var text, want string
		for range random.IntN(5) {
			word, decision := pick(`"a"`, `'b)'`, `"\"#"`, `"""c`+"\n"+`"""`, `";["`), pick(`"allow"`, `"prompt"`, `'forbidden'`)
			for _, token := range []string{"prefix_rule(", "pattern", "=", "[", word, "]", ",", "decision", "=", decision} {
				text += token + pick("", " ", "\n\t", " # \"(\n")
			}
			if text += ")" + pick("\n", "\n\n", "; ", " # )\n"); decision != `"allow"` {
				want += "prefix_rule(pattern=[" + word + "], decision=" + decision + ")\n"
			}
		}
		if kept, stays, err := filterPolicy(text); kept != want || err != nil || len(stays.forbidding) > 0 {
			t.Fatalf("%s\nkept %q, lost %q, %v", text, kept, stays.forbidding, err)
		}
		at := random.IntN(len(text) + 1)
		damaged := text[:at] + pick("", `"`, `\`, "r", "(", "]", "#", "\n", ",", "=") + text[min(len(text), at+random.IntN(4)):]
		if kept, _, _ := filterPolicy(damaged); strings.Contains(kept, `decision="allow")`) {
			t.Fatalf("%s\nkept %q", damaged, kept)
		}
	}
}
