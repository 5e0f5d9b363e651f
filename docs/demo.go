// Package docs holds the manual's photo, for programs that need a real one.
package docs

import _ "embed" // for the photo

// Demo is a JPEG. CREDITS.md says whose it is.
//
//go:embed demo.jpg
var Demo []byte
