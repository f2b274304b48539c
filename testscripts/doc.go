// Package testscripts tests the whole chain with the real aid and dl.
// docs/testing.md describes the sandbox, and docs/test-scripts.md the script commands.
package testscripts
