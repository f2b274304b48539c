package fault

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// AliasHint gives the config lines that make an agent run what its shell alias stands for.
func AliasHint(agent string, alias []string) string {
	if len(alias) == 0 {
		alias = []string{"/path/to/" + agent}
	} else if strings.Contains(alias[0], "=") {
		alias = slices.Concat([]string{"env"}, alias)
	}
	words := make([]string, len(alias))
	for i, word := range alias {
		words[i] = strconv.Quote(word)
	}
	return fmt.Sprintf("in dl's config.toml, under [agents.%s], set command = [%s]", agent, strings.Join(words, ", "))
}
