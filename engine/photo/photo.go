// Package photo turns image files into upright 8-bit RGB pixels.
package photo

import "image"

// Photo is an upright, opaque image.
type Photo struct {
	// Pix holds Height rows of Width red, green and blue triples, with no padding.
	Pix           []uint8
	Width, Height int
	// Original is the size of the upright photo as stored, which boxes refer
	// to. Pix may be a reduced or resized view of it.
	Original image.Point
}
