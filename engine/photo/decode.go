package photo

import (
	"errors"
	"fmt"
	"image"
	"io"
)

// Decode returns the photo in data. A large JPEG comes at a half, a quarter or
// an eighth of its size, the smallest that keeps both sides at least atLeast
// long; 0 asks for the full size.
func Decode(data []byte, atLeast int) (*Photo, error) {
	f, h, err := open(data)
	if err != nil {
		return nil, err
	}
	stored, err := guard(f, func() (*Photo, error) { return h.decode(atLeast) })
	if err != nil {
		return nil, err
	}
	return h.orientation.apply(stored), nil
}

// Measure returns the upright size of the photo in data without decoding its
// pixels. It applies the same limits as [Decode].
func Measure(data []byte) (image.Point, error) {
	_, h, err := open(data)
	if err != nil {
		return image.Point{}, err
	}
	return h.orientation.size(h.size), nil
}

// open reads the header of data and holds it to the limits.
func open(data []byte) (format, header, error) {
	if err := checkBytes(int64(len(data))); err != nil {
		return format{}, header{}, err
	}
	f, err := identify(data)
	if err != nil {
		return format{}, header{}, err
	}
	h, err := guard(f, func() (header, error) { return f.readHeader(data) })
	if err != nil {
		return format{}, header{}, err
	}
	return f, h, checkPixels(h.size)
}

// guard runs a step of f's decoder, and turns its error or panic into
// [ErrInvalid], so that one bad file cannot end a long job.
func guard[T any](f format, step func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the decoder failed: %v", cause)
		}
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
			err = fmt.Errorf("%w: the %s data is cut off", ErrInvalid, f.name)
		case err != nil:
			err = fmt.Errorf("%w: %s: %w", ErrInvalid, f.name, err)
		}
	}()
	return step()
}
