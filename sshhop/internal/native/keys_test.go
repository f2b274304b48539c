package native

import (
	"context"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/ssh"

	"aid/sshhop/internal/prompt"
	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
)

// agentKey is a key in an ssh-agent that takes a while to sign.
type agentKey struct {
	ssh.AlgorithmSigner
	kind   string
	takes  time.Duration
	signed bool
}

func (k *agentKey) Type() string                        { return k.kind }
func (k *agentKey) Marshal() []byte                     { return nil }
func (k *agentKey) Verify([]byte, *ssh.Signature) error { return nil }

func (k *agentKey) SignWithAlgorithm(io.Reader, []byte, string) (*ssh.Signature, error) {
	time.Sleep(k.takes)
	k.signed = true
	return new(ssh.Signature), nil
}

func (k *agentKey) logIn(ctx context.Context) {
	l := &login{Dialer: &Dialer{User: new(prompt.User)}, host: new(sshconfig.Host)}
	_, _ = l.offer(ctx, &identity{public: k, inAgent: k})[0].Sign(nil, nil)
}

func TestAgentThatWaitsForTheUserIsReported(t *testing.T) {
	for key, want := range map[*agentKey]bool{
		{kind: ssh.KeyAlgoED25519}:                     false,
		{kind: ssh.KeyAlgoED25519, takes: time.Second}: true,
		{kind: ssh.KeyAlgoSKED25519}:                   true,
	} {
		synctest.Test(t, func(t *testing.T) {
			var reported atomic.Bool
			key.logIn(transport.OnApproval(t.Context(), func() { reported.Store(true) }))
			time.Sleep(time.Minute)
			if reported.Load() != want || !key.signed {
				t.Errorf("%+v: reported is %v", key, reported.Load())
			}
		})
	}
}

func TestLoginThatIsCalledOffAsksForNoTouch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	key := &agentKey{kind: ssh.KeyAlgoSKED25519}
	if key.logIn(transport.OnApproval(ctx, cancel)); key.signed {
		t.Error("the agent was asked to sign")
	}
}
