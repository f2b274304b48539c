name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the tests build the releases
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      # Ubuntu gives an ordinary user no namespace to mount in, so the host bsd would be skipped.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the tests build the releases
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      # No bash, ssh or GNU tools: Apple's own are the ones to test.
      - run: brew install direnv fish git git-lfs jq tmux
      - run: make demo
      - run: make test
        if: ${{ !cancelled() }}
