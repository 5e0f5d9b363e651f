package vinvl

import (
	"math"

	"regioncap/engine"
	"regioncap/engine/nn"
)

// The settings of the authors' vinvl_x152c4.yaml, which a checkpoint does not hold.
const (
	cellSize          = 16
	candidateBoxes    = 6000
	proposedBoxes     = 300
	sameProposal      = 0.7
	pooledSide        = 14
	anchorsInEachCell = 15
)

// pixelLevels leaves pixels from 0 to 255, less their means.
var pixelLevels = engine.Normalization{
	Mean: [3]float32{123.675 / 255, 116.28 / 255, 103.53 / 255}, Std: [3]float32{1.0 / 255, 1.0 / 255, 1.0 / 255},
}

type network struct {
	Backbone   nn.ResNet
	Proposer   proposer  `tensor:",unproven"`
	Head       head      `tensor:",unproven"`
	Classes    nn.Linear `tensor:",delicate"`
	Attributes describer `tensor:",delicate"`
}

func readNetwork(s engine.Scope) *network {
	n := &network{Backbone: nn.Variant{BGR: true}.ReadResNet(s.At("backbone.body"), 3)}
	n.Proposer = readProposer(s.At("rpn.head"), n.Backbone.Channels())
	n.Head = readHead(s.At("roi_heads.box.feature_extractor.head.layer4"), n.Backbone.Channels())
	n.Classes = nn.ReadLinear(s.At("roi_heads.box.predictor.cls_score"), n.features(), engine.Any)

	s = s.At("attribute.predictor")
	embeddings := s.At("cls_embedding.weight").Table(n.Classes.Outputs(), engine.Any)
	hidden := nn.ReadLinear(s.At("fc_attr"), n.features()+embeddings.Cols(), engine.Any)
	n.Attributes = describer{embeddings, nn.MLP{hidden, nn.ReadLinear(s.At("attr_score"), hidden.Outputs(), engine.Any)}}
	return n
}

func (n *network) features() int { return n.Head.Blocks.Channels() }

// proposer is the region proposal network.
type proposer struct {
	Hidden         engine.Convolution
	Scores, Deltas engine.Convolution `tensor:",delicate"`
}

func readProposer(s engine.Scope, channels int) proposer {
	return proposer{
		nn.ReadConvolution(s.At("conv"), channels, channels, nn.Padded(3, 1, 1)),
		nn.ReadConvolution(s.At("cls_logits"), channels, anchorsInEachCell, nn.Padded(1, 1, 1)),
		nn.ReadConvolution(s.At("bbox_pred"), channels, 4*anchorsInEachCell, nn.Padded(1, 1, 1)),
	}
}

// anchors returns those of the first cell: three shapes in five sizes.
func anchors() (corners []float32) {
	for _, ratio := range []float64{0.5, 1, 2} {
		width := math.Round(cellSize / math.Sqrt(ratio))
		height := math.Round(width * ratio)
		for _, scale := range []float64{2, 4, 8, 16, 32} {
			x, y := float32(width*scale/2), float32(height*scale/2)
			corners = append(corners, cellSize/2-x, cellSize/2-y, cellSize/2+x-1, cellSize/2+y-1)
		}
	}
	return corners
}

// Forward returns the proposals, best first. Places that are left over hold infinities.
func (r proposer) Forward(p *engine.Plan, cells engine.Map, width, height int) engine.Tensor {
	hidden, full := p.Convolve(cells, r.Hidden, engine.After{ReLU: true}), engine.After{Full: true}
	count := int(cells.Rows) * anchorsInEachCell
	scores, deltas := p.Reshape(p.Convolve(hidden, r.Scores, full).Tensor, count), p.Reshape(p.Convolve(hidden, r.Deltas, full).Tensor, 4)
	count = min(count, candidateBoxes)
	best := p.TopK(scores, count, false, engine.Tensor{})
	boxes := p.PlaceBoxes(engine.Known(p, 4, anchors()), deltas, p.Reshape(best.Indices, 1),
		engine.Placing{Across: cells.Width, Step: cellSize, Width: width, Height: height})
	kept := p.NMS(boxes, p.Reshape(best.Values, 1), engine.Tensor{}, engine.Known(p, 2, []int32{0, int32(count)}), sameProposal, proposedBoxes)
	return p.PlaceBoxes(boxes, engine.Tensor{}, p.Reshape(kept, 1), engine.Placing{Width: width, Height: height})
}

// head is the ResNet's last stage, run on each box.
type head struct {
	Blocks nn.Blocks
	Bias   *engine.Weight // of the first convolution, which runs without it
}

func readHead(s engine.Scope, channels int) head {
	h := head{Blocks: nn.Variant{}.ReadStage(s, channels, 2, 1)}
	h.Bias, h.Blocks[0].Narrow.Bias = h.Blocks[0].Narrow.Bias, nil
	return h
}

// Forward returns each box's features, and takes the boxes so many at a time.
//
// RoIAlign and the first convolution are both linear, so that runs once on the map and not on every box's cells. It
// saves a quarter of the head's work.
func (h head) Forward(p *engine.Plan, cells engine.Map, boxes engine.Tensor, batch int) engine.Tensor {
	narrowed := p.Convolve(cells, h.Blocks[0].Narrow, engine.After{})
	var features []engine.Tensor
	for first := 0; first < int(boxes.Rows); first += batch {
		pool := func(x engine.Map) engine.Map {
			pooled := p.RoIAlign(x.Tensor, p.Rows(boxes, first, min(batch, int(boxes.Rows)-first)), engine.Tensor{},
				engine.Pooling{Height: x.Height, Width: x.Width, OutHeight: pooledSide, OutWidth: pooledSide, Scale: 1.0 / cellSize})
			return engine.Map{Tensor: pooled, Height: pooledSide, Width: pooledSide}
		}
		x := pool(narrowed)
		x.Tensor = p.AddReLU(x.Tensor, p.Weight(h.Bias))
		features = append(features, p.Mean(h.Blocks[1:].Forward(p, h.Blocks[0].Finish(p, pool(cells), x))))
	}
	return p.Stack(features...)
}

// describer scores attributes from a box's features and its class.
type describer struct {
	Classes *engine.Weight
	Layers  nn.MLP
}

// Forward returns the attributes' probabilities. Every run must fill its inputs.
func (d describer) Forward(p *engine.Plan, features, classes engine.Tensor) engine.Tensor {
	return p.Softmax(d.Layers.Forward(p, p.Join(features, p.Gather(p.Weight(d.Classes), classes))), 1)
}

func (d describer) attributes() int { return d.Layers[len(d.Layers)-1].Outputs() }
