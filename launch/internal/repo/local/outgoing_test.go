package local

import (
	"strings"
	"testing"
)

func TestEditedAs(t *testing.T) {
	for file, want := range map[string]string{
		"a/.npmrc.swp": "a/npmrc a/.npmrc", ".id_rsa.swo": "id_rsa .id_rsa", "a/local.yml~": "a/local.yml", "#local.yml#": "local.yml",
		"local.yml___jb_tmp___": "local.yml", "main.go": "", "movie.swp": "", "~": "", "..~": "",
	} {
		if got := strings.Join(editedAs(file), " "); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}
