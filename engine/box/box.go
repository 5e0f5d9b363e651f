// Package box is the geometry of upright rectangles.
package box

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Box is a rectangle by its corners, with y pointing down. In JSON it is [x1, y1, x2, y2].
type Box struct{ X1, Y1, X2, Y2 float32 }

// Width is 0 for an inverted box.
func (b Box) Width() float32 { return max(b.X2-b.X1, 0) }

// Height is 0 for an inverted box.
func (b Box) Height() float32 { return max(b.Y2-b.Y1, 0) }

// Area is 0 for an inverted box.
func (b Box) Area() float32 { return b.Width() * b.Height() }

// Intersect returns what b and other share, which has no area if they are apart.
func (b Box) Intersect(other Box) Box {
	return Box{max(b.X1, other.X1), max(b.Y1, other.Y1), min(b.X2, other.X2), min(b.Y2, other.Y2)}
}

// Union returns the smallest box around b and other.
func (b Box) Union(other Box) Box {
	return Box{min(b.X1, other.X1), min(b.Y1, other.Y1), max(b.X2, other.X2), max(b.Y2, other.Y2)}
}

// IoU is the intersection over the union, and 0 for boxes without area.
func (b Box) IoU(other Box) float32 {
	shared := b.Intersect(other).Area()
	if shared == 0 {
		return 0
	}
	return shared / (b.Area() + other.Area() - shared)
}

// Inside is the share of b's own area that lies in outer, and 0 if b has no area.
func (b Box) Inside(outer Box) float32 {
	shared := b.Intersect(outer).Area()
	if shared == 0 {
		return 0
	}
	return shared / b.Area()
}

// Scale multiplies the horizontal coordinates by x and the vertical ones by y.
func (b Box) Scale(x, y float32) Box { return Box{b.X1 * x, b.Y1 * y, b.X2 * x, b.Y2 * y} }

// Clip moves every corner into an image of the given size.
func (b Box) Clip(width, height float32) Box {
	clamp := func(v, limit float32) float32 { return min(max(v, 0), limit) }
	return Box{clamp(b.X1, width), clamp(b.Y1, height), clamp(b.X2, width), clamp(b.Y2, height)}
}

// MarshalJSON writes [x1, y1, x2, y2].
func (b Box) MarshalJSON() ([]byte, error) { return json.Marshal([4]float32{b.X1, b.Y1, b.X2, b.Y2}) }

// UnmarshalJSON reads [x1, y1, x2, y2].
func (b *Box) UnmarshalJSON(data []byte) error {
	var corners []*float32 // or null would read as 0
	if err := json.Unmarshal(data, &corners); err != nil {
		return err
	}
	if len(corners) != 4 {
		return fmt.Errorf("a box is [x1, y1, x2, y2], but this one has %d numbers", len(corners))
	}
	if slices.Contains(corners, nil) {
		return errors.New("a box is [x1, y1, x2, y2], and null is not a number")
	}
	*b = Box{*corners[0], *corners[1], *corners[2], *corners[3]}
	return nil
}
