package local

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// memo keeps git's latest answers to questions about objects, which never change. A pull asks several of them twice.
type memo struct {
	mu      sync.Mutex // guards answers
	answers []answer
}

type answer struct{ question, text string }

// memoSize bounds the memory that dl sync holds on to.
const memoSize = 16

// recall is git.run for a command whose output depends on the objects that revisions name, and on nothing else.
func (h History) recall(ctx context.Context, revisions []string, args ...string) (string, error) {
	isName := func(revision string) bool {
		return len(revision) < 40 || strings.Trim(revision, "0123456789abcdef") != ""
	}
	m, question := h.memo, strings.Join(args, " ")
	if m == nil || slices.ContainsFunc(revisions, isName) {
		return h.git.run(ctx, args...)
	}
	if text, ok := m.get(question); ok {
		return text, nil
	}
	// git diff-tree would spend most of its time reading the index.
	text, err := h.git.with("GIT_INDEX_FILE="+filepath.Join(h.own.GitDir, "dl-no-index")).run(ctx, args...)
	if err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.answers = append(m.answers[max(len(m.answers)-memoSize+1, 0):], answer{question, text})
	}
	return text, err
}

func (m *memo) get(question string) (string, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.IndexFunc(m.answers, func(a answer) bool { return a.question == question })
	if i < 0 {
		return "", false
	}
	return m.answers[i].text, true
}
