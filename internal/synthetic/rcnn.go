package synthetic

import (
	"fmt"
	"math"

	"regioncap/engine/models/vinvl"
	"regioncap/internal/seeded"
)

// RCNN is the sizes of a Faster R-CNN with attributes.
type RCNN struct {
	Blocks              [4]int // in each stage; the last is the box head
	Stem, Width, Groups int    // the width is the first stage's, and doubles with each
	Classes, Attributes int
	Embedding, Hidden   int // of the attribute head
}

// VinVL is X152-C4, and TinyVinVL is for rehearsals.
var (
	VinVL     = RCNN{[4]int{3, 8, 36, 3}, 64, 256, 32, 1595, 525, 256, 512}
	TinyVinVL = RCNN{[4]int{1, 1, 1, 1}, 4, 2, 1, 12, 8, 8, 8}
)

// Model returns the checkpoint, at scales that keep its values near 1 through any depth, and its label map.
func (r RCNN) Model() seeded.Model {
	w := rcnnWeights{}
	w.folded("backbone.body.stem.conv1", "backbone.body.stem.bn1", 0.03, r.Stem, 3, 7)
	channels, cells := r.Stem, 0
	for stage, blocks := range r.Blocks {
		name, width := fmt.Sprint("backbone.body.layer", stage+1), r.Width<<stage
		if stage == len(r.Blocks)-1 {
			name, cells = "roi_heads.box.feature_extractor.head.layer4", channels
		}
		w.folded(name+".0.downsample.0", name+".0.downsample.1", 1, width, channels, 1)
		for i := range blocks {
			block := fmt.Sprint(name, ".", i)
			w.folded(block+".conv1", block+".bn1", math.Sqrt2, width, channels, 1)
			w.folded(block+".conv2", block+".bn2", math.Sqrt2, width, width/r.Groups, 3)
			w.folded(block+".conv3", block+".bn3", 0.5/math.Sqrt(float64(blocks)), width, width, 1)
			channels = width
		}
	}
	w.biased("rpn.head.conv", 1, cells, cells, 3, 3)
	w.biased("rpn.head.cls_logits", 1, 15, cells, 1, 1)
	w.biased("rpn.head.bbox_pred", 0.2, 60, cells, 1, 1)
	w.biased("roi_heads.box.predictor.cls_score", 3, r.Classes, channels)
	w.matrix("attribute.predictor.cls_embedding", 1, r.Classes, r.Embedding)
	w.biased("attribute.predictor.fc_attr", 1, r.Hidden, channels+r.Embedding)
	w.biased("attribute.predictor.attr_score", 3, r.Attributes, r.Hidden)
	return seeded.Model{Tensors: w, Files: map[string]any{vinvl.LabelsFile: map[string]any{
		"label_to_idx": numbered("object", r.Classes), "attribute_to_idx": numbered("attribute", r.Attributes),
	}}}
}

func numbered(word string, count int) map[string]int {
	numbers := map[string]int{}
	for i := 1; i < count; i++ {
		numbers[fmt.Sprint(word, i)] = i
	}
	return numbers
}

type rcnnWeights map[string]seeded.Tensor

// matrix adds a weight that multiplies the size of its inputs by about gain.
func (w rcnnWeights) matrix(name string, gain float64, shape ...int) {
	var t seeded.Tensor
	for _, side := range shape {
		t.Shape = append(t.Shape, uint64(side))
	}
	t.Reach = gain * math.Sqrt(3*float64(shape[0])/float64(t.Size()))
	w[name+".weight"] = t
}

func (w rcnnWeights) vector(name string, mean float64, size int) {
	w[name] = seeded.Tensor{Shape: []uint64{uint64(size)}, Mean: mean, Reach: 0.1}
}

func (w rcnnWeights) biased(name string, gain float64, shape ...int) {
	w.matrix(name, gain, shape...)
	w.vector(name+".bias", 0, shape[0])
}

// folded adds a convolution and its batch norm.
func (w rcnnWeights) folded(conv, norm string, gain float64, outputs, channels, size int) {
	w.matrix(conv, gain, outputs, channels, size, size)
	for name, mean := range map[string]float64{".weight": 1, ".bias": 0, ".running_mean": 0, ".running_var": 1} {
		w.vector(norm+name, mean, outputs)
	}
}
