// Package testscripts tests the whole chain with the real aid and dl.
// docs/testing.md describes the sandbox and the script commands.
package testscripts
