// Package onecore has aid and dl start up on one processor.
//
// Start-up is a chain of short steps. Each further processor that takes one of them wakes
// a thread and fills an allocation cache of its own, which is a tenth of a warm launch's CPU time.
// The switch is cheap only while those caches are empty. So it is made by an initialiser, in a package
// that imports next to nothing and therefore comes early.
package onecore

import "runtime"

var processors = runtime.GOMAXPROCS(1)

// Release gives the process all its processors back.
func Release() { runtime.GOMAXPROCS(processors) }
