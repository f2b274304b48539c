// Package secret is the one list of what looks like a secret. Such a file leaves
// this machine only if the user has asked for it.
package secret

import (
	"path"
	"slices"
	"strings"

	"aid/launch/internal/localhost"
)

// names are patterns for a file's own name, in lower case.
var names = strings.Fields(`
	.env .env.* .env[\-_]* *.env .envrc .envrc.* .dev.vars .dev.vars.* .secret .secrets .secrets.*
	token.json local.settings.json secrets.json secrets.yaml secrets.yml secrets.toml credentials credentials.json credentials.toml

	.netrc _netrc .authinfo .git-credentials .gitcookies .npmrc .pypirc .pgpass .my.cnf .mylogin.cnf .htpasswd
	.dockercfg .s3cfg .boto .vault-token .vault_pass .vault_pass.txt .terraformrc credentials.tfrc.json rclone.conf
	kubeconfig kubeconfig.yaml *.kubeconfig application_default_credentials.json client_secret*.json *_accesskeys.csv
	*.tfstate *.tfstate.* *.tfvars *.tfvars.json

	id_rsa id_dsa id_ecdsa id_ecdsa_sk id_ed25519 id_ed25519_sk secring.gpg key.properties keystore.properties
	*.key *.p8 *.p12 *.pfx *.ppk *.jks *.jceks *.keystore *.keytab *.kdbx *.keychain *.keychain-db

	.credentials.json .claude.json oauth_creds.json mcp-oauth-tokens.json`)

// paths are the files and folders that are known by more than one part of their path, or
// in which all is secret. A project's own .aws or .docker has ordinary files too.
var paths = strings.Fields(`
	.ssh .gnupg .secrets .password-store .config/gcloud .aws/sso .aws/cli/cache .kube/config .docker/config.json
	.azure/accesstokens.json .azure/msal_token_cache.json .config/gh/hosts.yml .config/glab-cli .m2/settings.xml
	composer/auth.json .composer/auth.json huggingface/token .kaggle/kaggle.json
	.codex/auth.json opencode/auth.json .pi/agent/auth.json github-copilot/apps.json github-copilot/hosts.json`)

// Places lists where programs keep their logins on this machine, and dl its config and saved variables.
// All that is in such a place is secret, under whatever name a link reaches it.
func Places(machine localhost.Machine) []string {
	places := []string{machine.ConfigFile(), machine.StatePath()}
	for _, name := range slices.Concat(paths, strings.Fields(".aws .azure .kube .docker .config/gh .netrc .git-credentials .npmrc .pypirc .pgpass")) {
		places = append(places, path.Join(machine.Home(), name))
	}
	return places
}

// harmless are patterns for the names that fit those above, but are public or are source.
var harmless = strings.Fields(`*.pub *.md *.d.ts public.key *[\-_.]public.key *[\-_.]pub.key`)

// templates are the words that mark a file which shows a secret's form, and holds none.
var templates = strings.Fields("example sample template tmpl tpl dist schema")

// backups are the extensions that a copy of a file is given.
var backups = strings.Fields(".bak .backup .old .orig .save")

// Name reports whether a path, with slashes, is that of a secret.
func Name(file string) bool {
	folder, base := path.Split(strings.ToLower(file))
	if base = strings.Trim(base, "~#"); slices.Contains(backups, path.Ext(base)) {
		base = strings.TrimSuffix(base, path.Ext(base))
	}
	whole := "/" + folder + base + "/"
	if slices.ContainsFunc(paths, func(known string) bool { return strings.Contains(whole, "/"+known+"/") }) {
		return path.Ext(base) != ".pub"
	}
	return matchesAny(names, base) && !matchesAny(harmless, base) && !isTemplate(base)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // the patterns are constants
		return matches
	})
}

// isTemplate looks at a name's last two words only, since example.com.p12 is no template.
func isTemplate(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return c == '.' || c == '-' || c == '_' })
	return slices.ContainsFunc(words[max(0, len(words)-2):], func(word string) bool { return slices.Contains(templates, word) })
}
