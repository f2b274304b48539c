package testscripts

const (
	secondKey = "key other; allow other\n"
	sixKeys   = "for n in 1 2 3 4 5 6; do key k$n; done\n"
	lockedKey = "key locked -N 'open sesame' -a 1; allow locked\n"
	// relay is a proxy command that needs nothing but ssh and the jump host.
	relay = "ssh -F @W/home/.ssh/config -W %h:%p gate"
)

var configRows = []setUp{
	{name: "plain", prints: "id"},
	{name: "user on the line", config: "User nobody", dest: "dev@it", prints: "id"},
	{name: "port on the line", config: "Host it\nPort 1", dest: "ssh://dev@it:@P", prints: "id"},
	{name: "IPv6", script: `known "[::1]:$P" >known_hosts`, sshd: "ListenAddress [::1]:@P", config: "HostName ::1", remote: `echo "${SSH_CLIENT%% *}"`, prints: "::1"},
	{name: "wrong user", config: "User stranger", refused: "refused the login"},
	{name: "closed port", config: "Port 1", refused: "connection refused"},
	{name: "unknown directive", config: "Colour blue", refused: "line 1"},
	{
		name:   "quoted Include",
		script: secondKey + `mkdir 'home/my configs'; printf 'Host it\nIdentityFile %s\n' "$W/other" >'home/my configs/a.conf'`,
		config: `Include "~/my configs/*.conf"`, prints: "other",
	},
	{
		name: "Match host after HostName", script: secondKey,
		config: "Host it\nHostName 127.0.0.1\nMatch host 127.0.0.1\nIdentityFile @W/other", prints: "other",
	},
	{name: "Match final all", config: "Match final all\nServerAliveInterval 30", prints: "id"},
	{
		name: "Match exec", script: secondKey, env: []string{"OFFICE=1"},
		config: `Match exec "test x$OFFICE = x1"` + "\nIdentityFile @W/other", prints: "other",
	},
	{name: "patterns", script: secondKey, config: "Host !it *\nUser stranger\nHost x\t\"i?\"\nIdentityFile @W/other", prints: "other"},
	{name: "CRLF, tabs, equals and case", script: secondKey, config: "hOsT=it\r\n\tIDENTITYFILE\t=\t@W/other\r\n", prints: "other"},
	{
		name: "tokens and variables", script: "key 'dev at it-127.0.0.1'; allow 'dev at it-127.0.0.1'", env: []string{"KEYS=@W"},
		config: `IdentityFile "${KEYS}/%r at %n-%h"`, prints: "dev at it-127.0.0.1",
	},
	{name: "relative key", script: secondKey, config: "IdentityFile other", prints: "other"},
	{name: "RemoteCommand and RequestTTY", config: "RemoteCommand sleep 100\nRequestTTY force", prints: "id"},
	{
		name: "SendEnv and SetEnv", sshd: "AcceptEnv MY_*", env: []string{"MY_A=1", "MY_B=2", "YOUR_C=3"},
		config: "SendEnv MY_?\nSetEnv MY_D=\"four 4\"", remote: `echo "$MY_A $MY_B $YOUR_C $MY_D"`, prints: "1 2  four 4",
	},
	{name: "ForwardAgent", agent: "id", config: "ForwardAgent yes", remote: "ssh-add -l | wc -l", prints: "1"},
	{name: "no ForwardAgent", agent: "id", remote: `echo "${SSH_AUTH_SOCK:-none}"`, prints: "none"},
	{
		name: "ForwardAgent by variable", agent: "id", env: []string{"MINE=@S/agent"},
		config: "ForwardAgent $MINE", remote: "ssh-add -l | wc -l", prints: "1",
	},
	{
		name: "a forwarded key that only this machine may use", script: secondKey + "known 127.0.0.1 >plain", agent: "-H plain -h 127.0.0.1 other",
		config: "ForwardAgent yes\nIdentitiesOnly yes",
		remote: "ssh -F none -o IdentityFile=none -o UserKnownHostsFile=../known_hosts -p ${SSH_CLIENT##* } -l dev 127.0.0.1 echo in || echo out", prints: "out",
	},
	{
		name: "the config's forwards", agent: "id", sshd: "StreamLocalBindUnlink yes",
		config: "LocalForward @S/near @S/agent\nRemoteForward @S/far @S/near\nStreamLocalBindUnlink yes",
		remote: `SSH_AUTH_SOCK=$TMPDIR/../far ssh-add -l | wc -l`, prints: "1",
	},
	{name: "a forward that fails", config: "LocalForward 127.0.0.1:@G 127.0.0.1:1", prints: "id"},
	{name: "ExitOnForwardFailure", config: "LocalForward 127.0.0.1:@G 127.0.0.1:1\nExitOnForwardFailure yes", refused: "cannot listen"},
	{name: "a cipher in common", config: "Ciphers aes256-ctr\nMACs hmac-sha2-512", sshd: "Ciphers aes256-ctr", prints: "id"},
	{name: "no cipher in common", config: "Ciphers aes256-ctr", sshd: "Ciphers aes128-ctr", refused: "no matching cipher", viaSSH: true},
	{name: "a MAC that only ssh has", config: "Ciphers aes256-ctr\nMACs umac-128@openssh.com", prints: "id", viaSSH: true},
	{name: "BindAddress", config: "BindAddress 127.0.0.2", remote: `echo "${SSH_CLIENT%% *}"`, prints: "127.0.0.2", viaSSH: true},
	{name: "live ControlMaster", config: "ControlPath @S/master", master: true, prints: "id", viaSSH: true},
	{name: "no live ControlMaster", config: "ControlPath @S/master", prints: "id"},
}

var proxyRows = []setUp{
	{name: "ProxyJump", config: "Host it\nProxyJump gate", prints: "id"},
	{
		name:   "ProxyJump chain with its own users, ports and keys",
		config: "Host it\nProxyJump dev@gate:@G,ssh://dev@second:@P\nHost gate second\nUser stranger\nPort 1\nHost second\nIdentityFile @W/other\nHost it\nIdentityFile @W/id",
		script: secondKey, prints: "id",
	},
	{name: "a jump host's own ProxyJump", config: "Host it\nProxyJump second\nHost second\nProxyJump gate", prints: "id"},
	{name: "a jump host that refuses", config: "Host it\nProxyJump stranger@gate", refused: "stranger@.*"},
	{name: "an unknown jump host", script: ": >home/.ssh/known_hosts", config: "Host it\nProxyJump gate", refused: "host key of gate is unknown"},
	{name: "ProxyCommand none before ProxyJump", config: "Host it\nProxyCommand none\nHost *\nProxyJump stranger@gate", prints: "id"},
	{name: "ProxyCommand", config: "Host it\nProxyCommand " + relay, prints: "id"},
	{name: "ProxyCommand with a hash", config: "Host it\nProxyCommand env A=#1 B=' # ' " + relay, prints: "id"},
	{name: "ProxyCommand in quotes", config: "Host it\n" + `ProxyCommand "ssh" -F @W/home/.ssh/config -W %h:%p "gate"`, prints: "id"},
	{name: "ProxyCommand that fails", config: "Host it\nProxyCommand sh -c 'echo no tunnel >&2'", refused: "no tunnel"},
	{
		name: "ProxyCommand that asks", script: ": >home/.ssh/known_hosts", config: "Host it\nProxyCommand " + relay,
		dialogue: []string{`continue connecting.*\? `, "yes"}, prints: "id", after: "grep -q . home/.ssh/known_hosts; : >home/.ssh/known_hosts",
	},
	{
		name: "ProxyCommand that reads the terminal", config: "Host it\nProxyCommand sh -c 'echo code? >/dev/tty && read c </dev/tty && exec " + relay + "'",
		dialogue: []string{`code\?`, "1"}, prints: "id",
	},
}

var loginRows = []setUp{
	{name: "wrong key", script: "key other", config: "IdentityFile @W/other", refused: "refused the login"},
	{name: "missing, wrong and right key", script: "key other", config: "IdentityFile @W/gone\nIdentityFile @W/other\nIdentityFile @W/id", prints: "id"},
	{name: "RSA key", script: "key rsa -t rsa -b 2048 -m PEM; allow rsa; rm rsa.pub", config: "IdentityFile @W/rsa", prints: "rsa"},
	{name: "ECDSA key", script: "key ec -t ecdsa; allow ec", config: "IdentityFile @W/ec", prints: "ec"},
	{name: "key that others can read", script: "chmod 644 id", refused: "refused the login"},
	{name: "PubkeyAcceptedAlgorithms", config: "PubkeyAcceptedAlgorithms rsa-sha2-512", refused: "refused the login"},
	{name: "PubkeyAuthentication no", config: "PubkeyAuthentication no", refused: "refused the login"},
	{
		name: "encrypted key", script: lockedKey, config: "IdentityFile @W/locked",
		dialogue: []string{"passphrase.*: ", "wrong", "passphrase.*: ", "open sesame"}, prints: "locked",
	},
	{
		name: "encrypted PEM key alone", script: "key pem -t ecdsa -m PEM -N 'open sesame'; allow pem; rm pem.pub", config: "IdentityFile @W/pem",
		dialogue: []string{"passphrase.*: ", "open sesame"}, prints: "pem",
	},
	{
		name: "encrypted PKCS8 key", script: "key p8 -t ecdsa -m PKCS8 -N 'open sesame'; allow p8", config: "IdentityFile @W/p8",
		dialogue: []string{"passphrase.*: ", "open sesame"}, prints: "p8", viaSSH: true,
	},
	{
		name: "no passphrase for a key that the server refuses", script: "key locked -N x -a 1",
		config: "IdentityFile @W/locked\nIdentityFile @W/id", dialogue: []string{}, prints: "id",
	},
	{name: "encrypted key and no terminal", script: lockedKey, config: "IdentityFile @W/locked", refused: "refused the login"},
	{name: "BatchMode", script: lockedKey, config: "IdentityFile @W/locked\nBatchMode yes", dialogue: []string{}, refused: "refused the login"},
	{
		name: "the user's askpass", script: lockedKey + `printf '#!/bin/sh\necho open sesame\n' >ask; chmod +x ask`,
		config: "IdentityFile @W/locked", env: []string{"SSH_ASKPASS=@W/ask", "SSH_ASKPASS_REQUIRE=force"}, prints: "locked",
	},
	{
		name: "AddKeysToAgent", script: lockedKey + "key other", agent: "other", config: "IdentityFile @W/locked\nAddKeysToAgent yes",
		dialogue: []string{"passphrase.*: ", "open sesame"}, prints: "locked", after: "ssh-add -d locked", viaSSH: true,
	},
	{name: "agent", script: secondKey, agent: "other", prints: "other"},
	{name: "seventh in the agent", script: sixKeys, agent: "k1 k2 k3 k4 k5 k6 id", prints: "id"},
	{name: "seventh in the agent and unnamed", script: sixKeys, agent: "k1 k2 k3 k4 k5 k6 id", config: "IdentityFile none", refused: "refused the login"},
	{name: "a public key picks from the agent", script: secondKey, agent: "id other", config: "IdentityFile @W/other.pub\nIdentitiesOnly yes", prints: "other"},
	{name: "IdentitiesOnly", script: secondKey, agent: "other", config: "IdentitiesOnly yes", prints: "id"},
	{name: "IdentityAgent", script: secondKey, agent: "other", env: []string{"SSH_AUTH_SOCK=@S/nothing"}, config: "IdentityAgent @S/agent", prints: "other"},
	{name: "IdentityAgent none", script: secondKey, agent: "other", config: "IdentityAgent none", prints: "id"},
	{name: "key that the agent keeps for this host", script: secondKey + "known 127.0.0.1 >plain", agent: "-H plain -h 127.0.0.1 other", config: "IdentityFile none", prints: "other", viaSSH: true},
	{name: "dead agent", env: []string{"SSH_AUTH_SOCK=@S/nothing"}, prints: "id"},
	{
		name: "certificate beside its key", script: ": >authorized; key ca; ssh-keygen -q -s ca -I me -n dev id.pub",
		sshd: "TrustedUserCAKeys @W/ca.pub", remote: "echo in", prints: "in",
	},
	{
		name: "CertificateFile with its key in the agent", agent: "rsa", config: "CertificateFile @W/cert",
		script: ": >authorized; key ca; key rsa -t rsa -b 2048; ssh-keygen -q -s ca -I me -n dev rsa.pub; mv rsa-cert.pub cert",
		sshd:   "TrustedUserCAKeys @W/ca.pub", remote: "echo in", prints: "in",
	},
	{
		name: "expired certificate", script: ": >authorized; key ca; ssh-keygen -q -s ca -I me -n dev -V -2d:-1d id.pub",
		sshd: "TrustedUserCAKeys @W/ca.pub", refused: "refused the login",
	},
	{
		name: "password", script: ": >authorized", sshd: "PasswordAuthentication yes",
		dialogue: []string{"password: ", "wrong", "password: ", "open sesame"}, remote: "echo in", prints: "in",
	},
	{
		name: "wrong password", script: ": >authorized", sshd: "PasswordAuthentication yes", config: "NumberOfPasswordPrompts 1",
		dialogue: []string{"password: ", "wrong"}, refused: "refused the login",
	},
	{
		name: "key and password", sshd: "PasswordAuthentication yes\nAuthenticationMethods publickey,password",
		dialogue: []string{"password: ", "open sesame"}, prints: "id",
	},
	{name: "two keys", script: secondKey, sshd: "AuthenticationMethods publickey,publickey", config: "IdentityFile @W/id\nIdentityFile @W/other", remote: "echo in", prints: "in"},
	{
		name: "PreferredAuthentications", sshd: "PasswordAuthentication yes", config: "PreferredAuthentications password,publickey",
		dialogue: []string{"password: ", "open sesame"}, remote: `echo "${KEY:-no key}"`, prints: "no key",
	},
}

const (
	newHost     = "rm known_hosts\n"
	changedHost = "key old; (echo '# mine'; known $IT old) >known_hosts\n"
	hostCA      = "key ca; known \"@cert-authority $IT\" ca >known_hosts\n"
	sshAccepts  = "ssh -F home/.ssh/config -o StrictHostKeyChecking=yes it true"
	question    = `(?s)ED25519 key fingerprint is SHA256:.*continue connecting.*\? `
)

var hostKeyRows = []setUp{
	{name: "new host, yes", script: newHost, dialogue: []string{question, "maybe", "type 'yes'.*: ", "yes"}, prints: "id", after: sshAccepts},
	{name: "new host, no", script: newHost, dialogue: []string{question, "no"}, refused: "unknown", after: "test ! -e known_hosts"},
	{name: "new host and no terminal", script: newHost, refused: "unknown"},
	{name: "new host, strict", script: newHost, config: "StrictHostKeyChecking yes", dialogue: []string{}, refused: "unknown"},
	{name: "new host, accept-new", script: newHost, config: "StrictHostKeyChecking accept-new", prints: "id", after: sshAccepts},
	{
		name: "new host, hashed", script: newHost, config: "StrictHostKeyChecking no\nHashKnownHosts yes",
		prints: "id", after: "grep -q '^|1|' known_hosts; " + sshAccepts,
	},
	{name: "nothing on record", config: "StrictHostKeyChecking no\nUserKnownHostsFile /dev/null", prints: "id"},
	{name: "changed key", script: changedHost, dialogue: []string{}, refused: "changed.*known_hosts:2"},
	{name: "changed key, accept-new", script: changedHost, config: "StrictHostKeyChecking accept-new", refused: "changed.*known_hosts:2"},
	{
		name: "changed key, checking off", script: changedHost, agent: "id", config: "StrictHostKeyChecking no\nForwardAgent yes",
		remote: `echo "${SSH_AUTH_SOCK:-no agent}"`, prints: "no agent",
	},
	{
		name: "changed key, checking off, password", script: changedHost + ": >authorized", sshd: "PasswordAuthentication yes",
		config: "StrictHostKeyChecking no", dialogue: []string{}, refused: "refused the login",
	},
	{name: "only another type on record", script: "key old -t ecdsa; known $IT old >known_hosts", config: "StrictHostKeyChecking accept-new", refused: "changed"},
	{name: "ed25519 on record of two", script: "key ec -t ecdsa", sshd: "HostKey @W/ec", prints: "id"},
	{name: "RSA on record of two", script: "key rsa -t rsa -b 2048; known $IT rsa >known_hosts", sshd: "HostKey @W/rsa", prints: "id"},
	{name: "hashed entry", script: "ssh-keygen -qH -f known_hosts", prints: "id"},
	{name: "entry without the port", script: "known 127.0.0.1 >known_hosts", prints: "id"},
	{name: "wildcard entry", script: "known 'x,[127.0.0.?]:*' >known_hosts", prints: "id"},
	{name: "negated entry", script: "known '!*127.0.0.1*,*' >known_hosts", refused: "unknown"},
	{name: "damaged lines and CRLF", script: `printf 'junk\r\n%s x y\r\n%s\r\n' $IT "$(known $IT)" >known_hosts`, prints: "id"},
	{name: "second file, with a space", script: "mv known_hosts 'my hosts'", config: `UserKnownHostsFile @W/gone "@W/my hosts"`, prints: "id"},
	{name: "global file", script: "mv known_hosts global", config: "GlobalKnownHostsFile @W/global", prints: "id"},
	{name: "HostKeyAlias", script: "known nickname >known_hosts", config: "HostKeyAlias nickname", prints: "id"},
	{name: "revoked key", script: "known '@revoked *' >>known_hosts", refused: "revoked"},
	{name: "RevokedHostKeys", config: "RevokedHostKeys @W/host.pub", refused: "revoked", viaSSH: true},
	{name: "KnownHostsCommand", script: "mv known_hosts list", config: "KnownHostsCommand /bin/cat @W/list", prints: "id", viaSSH: true},
	{name: "authority", script: hostCA + "ssh-keygen -q -s ca -h -I it -n 127.0.0.1 host.pub", sshd: "HostCertificate @W/host-cert.pub", prints: "id"},
	{name: "authority, wrong name", script: hostCA + "ssh-keygen -q -s ca -h -I it -n other host.pub", sshd: "HostCertificate @W/host-cert.pub", refused: "host key"},
	{
		name: "authority, revoked", script: hostCA + "ssh-keygen -q -s ca -h -I it -n 127.0.0.1 host.pub; known '@revoked *' ca >>known_hosts",
		sshd: "HostCertificate @W/host-cert.pub", refused: "revoked",
	},
	{name: "certificate of an unknown authority, key on record", script: "key ca; ssh-keygen -q -s ca -h -I it host.pub", sshd: "HostCertificate @W/host-cert.pub", prints: "id"},
}
