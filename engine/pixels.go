package engine

import (
	"fmt"
	"slices"

	"regioncap/cgo"
	"regioncap/engine/photo"
)

// Filter is a way to resize a photo. Each matches Pillow's filter of the same name.
type Filter = cgo.Filter

// The filters.
const (
	Bilinear = cgo.Bilinear
	Bicubic  = cgo.Bicubic
	Lanczos  = cgo.Lanczos
)

// Resize resamples pixels, which every run must fill.
func (p *Plan) Resize(pixels Tensor, width, height int, filter Filter) Tensor {
	p.check(pixels.is(cgo.Uint8, pixels.Cols/3*3), "resize: %v is not RGB", pixels)
	out := p.newTensor(cgo.Uint8, height, 3*width)
	record(p, cgo.Resize{Pixels: p.use(pixels), Out: p.use(out), Filter: filter}, cost{})
	return out
}

// Normalization turns a level from 0 to 255 into (level/255 - Mean) / Std, for each channel.
type Normalization struct {
	Mean [3]float32 `json:"image_mean"`
	Std  [3]float32 `json:"image_std"`
}

// Check refuses a normalisation that was left out or would divide by zero.
func (n Normalization) Check() error {
	if slices.Min(n.Std[:]) <= 0 {
		return fmt.Errorf("image_std must be three positive numbers, not %v", n.Std)
	}
	return nil
}

// Patches cuts pixels into squares of the given size, normalised, one to a row. Pixels past the last square are unused.
func (p *Plan) Patches(pixels Tensor, size int, n Normalization) Tensor {
	if !p.check(pixels.is(cgo.Uint8, pixels.Cols/3*3) && size > 0, "patches: %v has no squares of %d", pixels, size) {
		return pixels
	}
	out := p.newTensor(p.device.activationType(), (int(pixels.Rows)/size)*(int(pixels.Cols)/3/size), 3*size*size)
	op := cgo.Patches{Pixels: p.use(pixels), Out: p.use(out), Size: int32(size)}
	for channel, std := range n.Std {
		op.Scale[channel], op.Shift[channel] = 1/(255*std), -n.Mean[channel]/std
	}
	record(p, op, cost{})
	return out
}

// Resize returns the photo at another size, or the photo itself if it has that size.
func (d *Device) Resize(from *photo.Photo, width, height int, filter Filter) (*photo.Photo, error) {
	if from.Width == width && from.Height == height {
		return from, nil
	}
	to := &photo.Photo{Pix: make([]uint8, 3*width*height), Width: width, Height: height, Original: from.Original}
	err := d.Run(Job{Stage: "resize", Record: func(p *Plan) {
		p.Output("to", p.Resize(p.Pixels("from", from.Width, from.Height), width, height, filter))
	}}, Data{"from": from.Pix, "to": to.Pix})
	return to, err
}
