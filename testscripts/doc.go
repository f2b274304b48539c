// Package testscripts tests the whole chain with the real aid and dl.
// docs/dev/testing.md describes the sandbox, and docs/dev/test-scripts.md the script commands.
package testscripts
