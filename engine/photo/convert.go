package photo

import (
	"fmt"
	"image"
	"image/draw"
)

// FromImage copies img, composited on white.
func FromImage(img image.Image) (*Photo, error) {
	if img == nil {
		return nil, fmt.Errorf("%w: the image is nil", ErrInvalid)
	}
	if err := checkPixels(img.Bounds().Size()); err != nil {
		return nil, err
	}
	return flatten(img, img.Bounds()), nil
}

// flatten lays img on a white canvas, a row at a time so that a large photo is
// not held a third time. Package draw has fast loops for the common types.
func flatten(img image.Image, canvas image.Rectangle) *Photo {
	if paletted, ok := img.(*image.Paletted); ok && paletted.Rect == canvas {
		return flattenPaletted(paletted)
	}
	p := newPhoto(canvas.Size())
	line := image.NewRGBA(image.Rect(0, 0, p.Width, 1))
	opaque, ok := img.(interface{ Opaque() bool })
	hidesCanvas := ok && img.Bounds() == canvas && opaque.Opaque()
	for y := range p.Height {
		op := draw.Src
		if !hidesCanvas {
			draw.Draw(line, line.Rect, image.White, image.Point{}, draw.Src)
			op = draw.Over
		}
		draw.Draw(line, line.Rect, img, canvas.Min.Add(image.Pt(0, y)), op)
		row := p.row(y)
		for x := range p.Width {
			*(*[3]uint8)(row[3*x:]) = [3]uint8(line.Pix[4*x:])
		}
	}
	return p
}

// flattenPaletted composites each colour once, where package draw would do so for each pixel.
func flattenPaletted(img *image.Paletted) *Photo {
	var colours [256][3]uint8
	for i, c := range img.Palette[:min(len(img.Palette), len(colours))] {
		r, g, b, alpha := c.RGBA()
		white := 0xffff - alpha
		colours[i] = [3]uint8{uint8((r + white) >> 8), uint8((g + white) >> 8), uint8((b + white) >> 8)}
	}
	p := newPhoto(img.Rect.Size())
	for y := range p.Height {
		row := p.row(y)
		for x, index := range img.Pix[y*img.Stride:][:p.Width] {
			*(*[3]uint8)(row[3*x:]) = colours[index]
		}
	}
	return p
}
