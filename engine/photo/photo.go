// Package photo turns image files into upright 8-bit RGB pixels.
//
// It reads JPEG, PNG, WebP, TIFF, BMP and GIF, by their content and never by
// their name. Transparency is composited on white, 16-bit samples are scaled,
// and an animation is its first frame. Colour profiles are ignored, as they were
// when the models were trained.
package photo

import (
	"errors"
	"fmt"
	"image"
)

const (
	// MaxPixels is the largest photo accepted: 268 megapixels, such as 16,384 x 16,384.
	MaxPixels = 1 << 28
	// MaxSide is the longest side accepted: twice what a JPEG can have.
	MaxSide = 1 << 17
	// MaxFileBytes is the largest file accepted: 1 GiB, which holds MaxPixels of uncompressed RGB.
	MaxFileBytes = 1 << 30
)

var (
	// ErrTooLarge reports a photo past MaxPixels, MaxSide or MaxFileBytes.
	ErrTooLarge = errors.New("photo too large")
	// ErrFormat reports data in none of the formats that this package reads.
	ErrFormat = errors.New("not a JPEG, PNG, WebP, TIFF, BMP or GIF image")
	// ErrInvalid reports a photo that is damaged, cut off or without pixels, or
	// that uses a rare feature of its format.
	ErrInvalid = errors.New("unreadable photo")
)

// Photo is an upright, opaque image.
type Photo struct {
	// Pix holds Height rows of Width red, green and blue triples, with no padding.
	Pix           []uint8
	Width, Height int
	// Original is the size of the upright photo as stored, which boxes refer
	// to. Pix may be a reduced or resized view of it.
	Original image.Point
}

func newPhoto(size image.Point) *Photo {
	return &Photo{Pix: make([]uint8, 3*size.X*size.Y), Width: size.X, Height: size.Y, Original: size}
}

func (p *Photo) row(y int) []uint8 { return p.Pix[3*p.Width*y:][:3*p.Width] }

func checkPixels(size image.Point) error {
	if size.X <= 0 || size.Y <= 0 {
		return fmt.Errorf("%w: it measures %d x %d pixels", ErrInvalid, size.X, size.Y)
	}
	if size.X > MaxPixels/size.Y { // The product could overflow.
		return fmt.Errorf("%w: %d x %d pixels, and the limit is %d megapixels", ErrTooLarge, size.X, size.Y, MaxPixels/1_000_000)
	}
	if max(size.X, size.Y) > MaxSide {
		return fmt.Errorf("%w: %d x %d pixels, and the limit is %d a side", ErrTooLarge, size.X, size.Y, MaxSide)
	}
	return nil
}

func checkBytes(size int64) error {
	if size > MaxFileBytes {
		return fmt.Errorf("%w: %d bytes, and the limit is %d GiB", ErrTooLarge, size, MaxFileBytes>>30)
	}
	return nil
}
