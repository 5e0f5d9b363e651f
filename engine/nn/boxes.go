package nn

import "regioncap/engine/box"

// Fractions returns boxes as an input for RoIAlign, in fractions of an image of the given size.
func Fractions(boxes []box.Box, width, height float32) (corners []float32) {
	for _, b := range boxes {
		corners = append(corners, b.X1/width, b.Y1/height, b.X2/width, b.Y2/height)
	}
	return corners
}
