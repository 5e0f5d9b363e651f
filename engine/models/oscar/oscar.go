// Package oscar is the Oscar captioner (Li et al., 2020): BERT reads a detector's regions and their labels, and writes
// by filling in one mask after another.
package oscar

import (
	"cmp"
	"context"
	"errors"
	"image"

	"golang.org/x/sync/semaphore"

	"regioncap/engine"
	"regioncap/engine/models/bert"
	"regioncap/engine/models/found"
	"regioncap/engine/nn"
	"regioncap/engine/search"
	"regioncap/engine/tokenizer"
)

// WeightsFile is the name of the published checkpoint.
const WeightsFile = "pytorch_model.bin"

// The settings of the authors' command.
const (
	mostRegions  = 50
	mostTags     = 30 // tokens, with the [SEP] that ends them
	firstTagAt   = 40
	mostTokens   = 19 // of a caption, with its [SEP]
	defaultBeams = 5
)

// placeValues follow a region's features; see found.Region.Located.
const placeValues = 6

type config struct {
	bert.Config
	NormRegions    any     `json:"use_img_layernorm"` // a number or a bool
	RegionsEpsilon float32 `json:"img_layer_norm_eps"`
}

type network struct {
	bert.Encoder
	Regions     nn.Linear `tensor:",delicate"`
	RegionsNorm *nn.Norm
	Transform   nn.Linear `tensor:",delicate"`
	Norm        nn.Norm
	Logits      nn.Linear `tensor:",delicate"`
}

func readNetwork(s engine.Scope, c config) *network {
	n := &network{Encoder: bert.Read(s.At("bert"), c.Config)}
	n.Regions = nn.ReadLinear(s.At("bert.img_embedding"), engine.Any, n.Width)
	if c.NormRegions == true || c.NormRegions == 1.0 {
		n.RegionsNorm = new(nn.ReadLayerNorm(s.At("bert.LayerNorm"), n.Width, cmp.Or(c.RegionsEpsilon, n.Epsilon)))
	}
	s.At("bert.embeddings").Require(n.Positions.Rows() >= firstTagAt+mostTags && n.Segments.Rows() > 1, "has no positions or segment for tags")

	s, words := s.At("cls.predictions"), n.Words.Rows()
	n.Transform = nn.ReadLinear(s.At("transform.dense"), n.Width, n.Width)
	n.Norm = nn.ReadLayerNorm(s.At("transform.LayerNorm"), n.Width, n.Epsilon)
	n.Logits = nn.Linear{
		Weight: engine.Matrix(n.Width, words).From(s.At("decoder.weight").Values(words, n.Width)), Bias: s.At("bias").Vector(words),
	}
	return n
}

// Model is a loaded captioner. It is safe for concurrent use, and writes one caption at a time.
type Model struct {
	device  *engine.Device
	network *network
	pieces  *tokenizer.WordPiece
	cache   *engine.Array // a token's row has each layer's key, then its value
	turn    *semaphore.Weighted
}

// Load puts a checkpoint on the device, and reads config.json and vocab.txt in dir.
func Load(device *engine.Device, s engine.Scope, dir string) (m *Model, err error) {
	var c config
	if err := engine.ReadJSON(dir, "config.json", &c); err != nil {
		return nil, err
	}
	n := readNetwork(s, c)
	if err := s.Load(device, n); err != nil {
		return nil, err
	}
	m = &Model{device: device, network: n, cache: device.NewArray(2 * n.Width * len(n.Layers)), turn: semaphore.NewWeighted(1)}
	m.pieces, err = n.Vocabulary(dir)
	return m, err
}

// Features is the length of the features that a region must have.
func (m *Model) Features() int { return m.network.Regions.Weight.Cols() - placeValues }

// Text spells tokens.
func (m *Model) Text(tokens []int32) string { return m.pieces.Decode(tokens) }

// Write captions a photo of the given size from its regions, which come best first. Beams may be 0, for the authors' 5.
func (m *Model) Write(ctx context.Context, regions []found.Region, size image.Point, beams int) (result search.Result, err error) {
	if len(regions) == 0 {
		return result, errors.New("the detector found no regions for Oscar to read")
	}
	if err := m.turn.Acquire(ctx, 1); err != nil {
		return result, err
	}
	defer m.turn.Release(1)

	d, err := m.read(m.inputs(regions, size))
	if err != nil {
		return result, err
	}
	beams = cmp.Or(beams, defaultBeams)
	search.Generate(d, []search.Request{{
		Prompt: []int32{m.pieces.Start}, Beams: beams, MaxTokens: mostTokens, AllowLoops: true, Thorough: beams > 1,
		Ends: func(token int32) bool { return token == m.pieces.End }, Cancel: ctx.Done(),
		Done: func(r search.Result, failure error) { result, err = r, failure },
	}})
	if len(result.Tokens) == mostTokens {
		result.Tokens[mostTokens-1] = m.pieces.End // the last place is kept for it
	}
	return result, cmp.Or(err, ctx.Err())
}

// inputs returns the tokens of the regions' labels, and the first regions' features.
func (m *Model) inputs(regions []found.Region, size image.Point) (tags []int32, features []float32) {
	for i, r := range regions {
		if tags = append(tags, m.pieces.Encode(r.Label)...); i < mostRegions {
			features = append(features, r.Located(size.X, size.Y)...)
		}
	}
	return append(tags[:min(len(tags), mostTags-1)], m.pieces.End), features
}
