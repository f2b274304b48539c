package secret

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"
)

func TestName(t *testing.T) {
	for want, files := range map[bool]string{
		true: `.env web/.ENV.local .env-prod .env~ prod.env .envrc .npmrc .netrc.bak id_ed25519 a/.ssh/deploy .ssh/example .gnupg/a/b
			.aws/credentials .aws/sso/cache/1.json .kube/config .docker/config.json .codex/auth.json .claude/.credentials.json
			config/master.key example.com.p12 app/release.jks terraform.tfstate.backup terraform.tfstate.17.backup prod.auto.tfvars
			client_secret_1.apps.json .streamlit/secrets.toml`,
		false: `.env.example .env.local.sample .env-template example.env .env.dist .env.d.ts env.go .env/bin/python environment.yml
			id_rsa.pub .ssh/id_rsa.pub public.key jwt_public.key cert.pem ca.crt main.tf terraform.tfvars.example secrets.example.yml
			secrets.py secrets/store.go credentials.go credentials/doc.go locales/en/auth.json tokens.json keys.ts
			.docker/Dockerfile .aws/task.json my.ssh/notes .sshfs/a`,
	} {
		for file := range strings.FieldsSeq(files) {
			if Name(file) != want {
				t.Errorf("%s: want %v", file, want)
			}
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFile(t *testing.T) {
	armored := func(kind string, data []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}))
	}
	curve, edwards := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	pkcs8, pkcs1 := must(x509.MarshalPKCS8PrivateKey(curve)), x509.MarshalPKCS1PrivateKey(must(rsa.GenerateKey(rand.Reader, 1024)))
	certificate := must(x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, curve.Public(), curve))
	key, chain, body := armored("PRIVATE KEY", pkcs8), strings.Repeat(armored("CERTIFICATE", certificate), 30), strings.Repeat("Ab1+", 16)
	header, _, _ := strings.Cut(key, "\n")
	for want, files := range map[bool]map[string]string{
		true: {
			"openssh":         string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(edwards, "")))),
			"first line":      header,
			"windows":         "\ufeff\r\n\r\n" + strings.ReplaceAll(key, "\n", "\r\n"),
			"utf-16":          "\xff\xfe" + strings.Join(strings.Split(key, ""), "\x00"),
			"bag":             "Bag Attributes\n    localKeyID: 01\nKey Attributes: <No Attributes>\n" + key,
			"after a chain":   chain + key,
			"after a listing": "Private-Key: (4096 bit)\n" + strings.Repeat("    00:11\n", 1000) + key,
			"after a remark":  "# for the deploy\r\n" + strings.ReplaceAll(key, "\n", "\r\n"),
			"in yaml":         "key: |\n  " + strings.ReplaceAll(key, "\n", "\n  "),
			"key.example":     key,
			"pgp":             "mine:\n" + strings.Replace(header, "PRIVATE KEY", "PGP PRIVATE KEY BLOCK", 1) + "\nComment: me\n\n" + body,
			"ssh2":            "---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n",
			"putty":           "PuTTY-User-Key-File-3: ssh-ed25519\r\n",
			"age":             "# created: today\n# public key: age1\nAGE-SECRET-KEY-1QQ\n",
			"account":         fmt.Sprintf("{\n  \"type\": \"service_account\",\n  \"private_key\": %q\n}", key),
			"wireguard":       "[Interface]\nPrivateKey = " + body[:43] + "=\n",
			"kubectl":         "users:\n- user:\n    client-key-data: LS0tLS1C\n",
			"minisign":        "untrusted comment: minisign encrypted secret key\n",
			"pkcs8":           string(pkcs8),
			"pkcs1":           string(pkcs1),
			"sec1":            string(must(x509.MarshalECPrivateKey(curve))),
			"ed25519":         string(must(x509.MarshalPKCS8PrivateKey(edwards))),
		},
		false: {
			"empty":              "",
			"chain":              chain,
			"certificate":        string(certificate),
			"public":             armored("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(curve.Public()))),
			"public pgp":         "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n" + body,
			"source":             "HEADER = '" + header + "'\nPrivateKey = load()\n",
			"manual":             "Paste it:\n\n" + header + "\nMIIE...\n",
			"key.pem.example":    header + "\nyours\n",
			"account.json.empty": `{"type": "service_account", "private_key": "` + header + `\n...\n"}`,
			"zeros":              strings.Repeat("0", 100),
		},
	} {
		dir := t.TempDir()
		for name, text := range files {
			if err := os.WriteFile(dir+"/"+name, []byte(text), 0o600); err != nil || File(dir, name) != want {
				t.Errorf("%s: want %v (%v)", name, want, err)
			}
		}
	}

	dir := t.TempDir()
	if err := cmp.Or(os.WriteFile(dir+"/key", []byte(key), 0o600), os.Symlink("key", dir+"/link"), syscall.Mkfifo(dir+"/fifo", 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"link", "fifo", "missing", "."} {
		if File(dir, name) {
			t.Errorf("%s counts as a secret", name)
		}
	}
}
