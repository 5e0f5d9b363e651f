package owlvit

import (
	"math"
	"slices"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/engine/nn"
)

// Regions is an encoded photo: a candidate region for each patch, which can be scored against any labels.
type Regions struct {
	model        *Model
	grid         grid
	across, down float32 // the size of the input with its padding, in the photo's pixels
	boxes        []box.Box
	embeddings   []float32 // [regions, projection]
	calibration  []float32 // [regions, 2]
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

// Features returns a vector of unit length for each box: the mean, by RoIAlign, of the embeddings that it covers.
func (r *Regions) Features(boxes []box.Box) ([][]float32, error) {
	if len(boxes) == 0 {
		return nil, nil
	}
	side, width, rows := int(r.grid), r.model.config.Projection, engine.Bucket(len(boxes))
	features := make([]float32, len(boxes)*width)
	err := r.model.device.Run(engine.Job{Stage: "detector: features", Key: [...]any{r.model, r.grid, rows}, Record: func(p *engine.Plan) {
		pooled := p.RoIAlign(p.Floats("map", side*side, width), p.Floats("boxes", rows, 4), engine.Tensor{},
			engine.Pooling{Height: side, Width: side, OutHeight: 1, OutWidth: 1, Scale: float32(side), Aligned: true})
		p.Output("features", unitLength(p, pooled))
	}}, engine.Data{"map": r.embeddings, "boxes": nn.Fractions(boxes, r.across, r.down), "features": features})
	return slices.Collect(slices.Chunk(features, width)), err
}

// IsWord reports whether a word is common enough to have a token of its own.
func (m *Model) IsWord(word string) bool { return len(m.tokenizer.Encode(word)) == 1 }
