// Package found holds what the networks with a fixed list of classes find in a photo.
package found

import "regioncap/engine/box"

// Region is an object, in the upright photo's own pixels.
type Region struct {
	Label string
	Box   box.Box
	Score float32
	// Attributes, likeliest first, and Features are there if the network has them.
	Attributes []Attribute
	Features   []float32
}

// Attribute is a word that describes a region.
type Attribute struct {
	Label string
	Score float32
}

// Relation is a triplet of a scene graph.
type Relation struct {
	Subject, Object Region
	Predicate       string
	Score           float32 // of the predicate alone
}

// Located returns the region's features followed by its corners, width and height as fractions of the photo's size.
// That is what Oscar reads.
func (r Region) Located(width, height int) []float32 {
	b := r.Box.Scale(1/float32(width), 1/float32(height))
	return append(r.Features[:len(r.Features):len(r.Features)], b.X1, b.Y1, b.X2, b.Y2, b.Width(), b.Height())
}

// Chance is that of all three parts.
func (r Relation) Chance() float32 { return r.Subject.Score * r.Score * r.Object.Score }
