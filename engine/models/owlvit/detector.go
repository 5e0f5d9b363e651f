package owlvit

import (
	"bytes"
	"fmt"
	"math"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/engine/photo"
)

// MaxSize is the limit on the side of a detector's input.
const MaxSize = 2048

// Detector is a model at one input size. It is safe for concurrent use.
type Detector struct {
	model *Model
	grid  *grid
	size  int
}

// At returns the model at an input size, rounded down to whole patches. Its positions are interpolated to fit.
func (m *Model) At(size int) (*Detector, error) {
	patch := m.config.Vision.PatchSize
	if size < patch || size > MaxSize {
		return nil, fmt.Errorf("the detector's input size must be from %d to %d, not %d", patch, MaxSize, size)
	}
	g, err := m.loadGrid(size / patch)
	if err != nil {
		return nil, err
	}
	return &Detector{m, g, g.side * patch}, nil
}

// Size is the side of the input.
func (d *Detector) Size() int { return d.size }

// Prepare resizes a photo for Encode.
func (d *Detector) Prepare(p *photo.Photo) (*photo.Photo, error) {
	if !d.model.config.pads() {
		return d.model.device.Resize(p, d.size, d.size, engine.Bicubic)
	}
	longest := max(p.Original.X, p.Original.Y)
	shrink := func(side int) int { return max((side*d.size+longest/2)/longest, 1) }
	return d.model.device.Resize(p, shrink(p.Original.X), shrink(p.Original.Y), engine.Bilinear)
}

// padded fills the input below and to the right of a photo with grey.
func (d *Detector) padded(p *photo.Photo) []uint8 {
	if p.Width == d.size && p.Height == d.size {
		return p.Pix
	}
	square := bytes.Repeat([]uint8{128}, 3*d.size*d.size)
	for y := range p.Height {
		copy(square[3*y*d.size:], p.Pix[3*y*p.Width:][:3*p.Width])
	}
	return square
}

// Regions is an encoded photo: a candidate region for each patch, which can be scored against any labels.
type Regions struct {
	model       *Model
	boxes       []box.Box
	embeddings  []float32 // [regions, projection]
	calibration []float32 // [regions, 2]
}

// Encode finds the regions of a photo from Prepare.
func (d *Detector) Encode(prepared *photo.Photo) (*Regions, error) {
	m, count := d.model, d.grid.side*d.grid.side
	r := &Regions{m, make([]box.Box, count), make([]float32, count*m.config.Projection), make([]float32, 2*count)}
	offsets := make([]float32, 4*count)
	err := m.device.Run(engine.Job{Stage: "detector: image", Key: d, Record: func(p *engine.Plan) {
		embeddings, calibration, offsets := m.heads.Forward(p, m.vision.Forward(p, p.Pixels("pixels", d.size, d.size), d.grid))
		p.Output("embeddings", embeddings)
		p.Output("calibration", calibration)
		p.Output("offsets", offsets)
	}}, engine.Data{"pixels": d.padded(prepared), "embeddings": r.embeddings, "calibration": r.calibration, "offsets": offsets})
	if err != nil {
		return nil, err
	}
	width, height := float32(prepared.Original.X), float32(prepared.Original.Y)
	across, down := width*float32(d.size)/float32(prepared.Width), height*float32(d.size)/float32(prepared.Height)
	for i := range r.boxes {
		r.boxes[i] = d.grid.box(i, offsets[4*i:]).Scale(across, down).Clip(width, height)
	}
	return r, nil
}

// Boxes returns the regions, in the upright photo's own pixels.
func (r *Regions) Boxes() []box.Box { return r.boxes }

// Logits returns how well each label fits each region, as [label][region].
func (r *Regions) Logits(labels []string) ([][]float32, error) {
	queries, err := r.model.embed(labels)
	if err != nil {
		return nil, err
	}
	regions, width, rows := len(r.boxes), r.model.config.Projection, engine.Bucket(len(labels))
	cosines := make([]float32, len(labels)*regions)
	err = r.model.device.Run(engine.Job{Stage: "detector: labels", Key: [...]any{r.model, rows, regions}, Record: func(p *engine.Plan) {
		p.Output("cosines", p.Dot(p.Floats("labels", rows, width), p.Floats("regions", regions, width)))
	}}, engine.Data{"labels": queries, "regions": r.embeddings, "cosines": cosines})
	if err != nil {
		return nil, err
	}
	logits := make([][]float32, len(labels))
	for label := range logits {
		logits[label] = cosines[label*regions:][:regions:regions]
	}
	for region := range regions {
		shift, scale := r.calibration[2*region], positive(r.calibration[2*region+1])
		for _, row := range logits {
			row[region] = (row[region] + shift) * scale
		}
	}
	return logits, nil
}

// positive is ELU plus 1.
func positive(x float32) float32 {
	if x > 0 {
		return x + 1
	}
	return float32(math.Exp(float64(x)))
}
