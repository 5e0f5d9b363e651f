package reltr

import (
	"math"
	"slices"

	"regioncap/engine"
	"regioncap/engine/models/detr"
	"regioncap/engine/nn"
)

// roles are the two ends of a triplet, as tensors name them.
var roles = [2]string{"sub", "obj"}

type network struct {
	detr.Trunk
	Entities   *engine.Weight // each one's position and first value
	Triplets   *engine.Weight // each one's position, and its ends' first values
	Roles      *engine.Weight
	Decoder    []layer
	Ends       []end      `tensor:",delicate"`
	Gaze       gazeReader `tensor:",delicate"`
	Predicates nn.MLP     `tensor:",delicate"`
}

// layer updates the entities as DETR would, and then the triplets' ends.
type layer struct {
	Entities nn.Layer
	Together nn.Attention
	Ends     []endLayer
}

type endLayer struct {
	Image, Entities nn.Attention
	Feed            nn.FeedForward
}

// end turns a subject or an object into a class and a box.
type end struct {
	Classes nn.Linear
	Box     nn.MLP
}

func readNetwork(s engine.Scope) *network {
	n := &network{Trunk: detr.ReadTrunk(s.At("backbone.0.body"), s.At("input_proj"), s.At("transformer.encoder.layers"), 0, false)}
	n.Entities, n.Triplets = s.At("entity_embed.weight").Table(engine.Any, 2*n.Width), s.At("triplet_embed.weight").Table(engine.Any, 3*n.Width)
	n.Roles = s.At("so_embed.weight").Table(len(roles), n.Width)
	for _, at := range s.At("transformer.decoder.layers").Each() {
		attention := func(name, norm string) nn.Attention { return n.ReadAttention(at.At(name), at.At(norm)) }
		feed := func(role string) nn.FeedForward {
			return n.ReadFeedForward(at.At("linear1_"+role), at.At("linear2_"+role), at.At("norm3_"+role))
		}
		l := layer{Together: attention("self_attn_so", "norm2_so"), Entities: nn.Layer{
			Self: attention("self_attn_entity", "norm2_entity"), Cross: new(attention("cross_attn_entity", "norm1_entity")), Feed: feed("entity"),
		}}
		for _, role := range roles {
			l.Ends = append(l.Ends, endLayer{
				attention("cross_attn_"+role, "norm1_"+role), attention("cross_"+role+"_entity", "norm2_"+role), feed(role),
			})
		}
		n.Decoder = append(n.Decoder, l)
	}
	for _, role := range roles {
		n.Ends = append(n.Ends, end{
			nn.ReadLinear(s.At(role+"_class_embed"), n.Width, len(names.Objects)+2), nn.ReadMLP(s.At(role+"_bbox_embed"), n.Width, 4),
		})
	}
	n.Gaze = readGazeReader(s)
	n.Predicates = nn.ReadMLP(s.At("rel_class_embed"), 2*n.Width+n.Gaze.Out.Outputs(), len(names.Predicates)+2)
	return n
}

// Forward returns the triplets' subjects and objects, and the logits of their predicates.
func (n *network) Forward(p *engine.Plan, pixels engine.Map) (ends [2]engine.Tensor, predicates engine.Tensor) {
	cells := n.Cells(p, pixels)
	memory := n.Encode(p, cells)
	part := func(w *engine.Weight, i int) engine.Tensor { return p.Columns(p.Weight(w), i*n.Width, n.Width) }
	entities, positions := nn.Tokens{Values: part(n.Entities, 1), Positions: part(n.Entities, 0)}, part(n.Triplets, 0)
	var placed, gazes [2]engine.Tensor
	for role := range roles {
		ends[role], placed[role] = part(n.Triplets, 1+role), p.Add(positions, p.Rows(p.Weight(n.Roles), role, 1))
	}
	both, count := nn.Tokens{Positions: p.Stack(placed[:]...)}, n.Triplets.Rows()
	for i, l := range n.Decoder {
		entities = l.Entities.Forward(p, entities, memory)
		both.Values = p.Stack(ends[:]...)
		both = l.Together.Forward(p, both, both)
		for role, e := range l.Ends {
			x := nn.Tokens{Values: p.Rows(both.Values, role*count, count), Positions: positions}
			if i == len(n.Decoder)-1 {
				gazes[role] = n.gaze(p, e.Image, x, memory)
			}
			x = e.Entities.Forward(p, e.Image.Forward(p, x, memory), nn.Tokens{Values: entities.Values})
			ends[role] = e.Feed.Forward(p, x).Values
		}
	}
	maps := engine.Map{Tensor: p.Join(gazes[:]...), Height: cells.Height, Width: cells.Width}
	return ends, n.Predicates.Forward(p, p.Join(ends[0], ends[1], n.Gaze.Forward(p, maps)))
}

// gaze returns each token's attention to each cell, as the mean of the heads, in one column.
func (n *network) gaze(p *engine.Plan, a nn.Attention, x, memory nn.Tokens) (sum engine.Tensor) {
	full, size := engine.Then{Full: true}, n.HeadSize()
	q, k := a.Query.Forward(p, x.Placed(p), full), a.Key.Forward(p, memory.Placed(p), full)
	for first := 0; first < n.Width; first += size {
		shares := p.Softmax(p.Dot(p.Columns(q, first, size), p.Columns(k, first, size)), float32(1/math.Sqrt(float64(size))))
		if first > 0 {
			shares = p.Add(sum, shares)
		}
		sum = shares
	}
	return p.Reshape(p.Multiply(sum, engine.Known(p, int(sum.Cols), slices.Repeat([]float32{1 / float32(n.Heads)}, int(sum.Cols)))), 1)
}

// gazeReader turns where a triplet's two ends look into features for its predicate.
type gazeReader struct {
	First, Second gazeLayer
	Whole         engine.Convolution // the authors' linear layer over all the cells
	Out           nn.Linear
}

// gazeLayer has its batch norm after the ReLU, where it cannot be folded.
type gazeLayer struct {
	Filters        engine.Convolution
	Scales, Shifts *engine.Weight
}

const gazeSide, lastSide = 28, 8

func readGazeReader(s engine.Scope) (g gazeReader) {
	read := func(filters, norm string, channels int, window engine.Window) gazeLayer {
		c := nn.ReadConvolution(s.At(filters), channels, engine.Any, window)
		statistics := nn.ReadBatchNorm(s.At(norm), c.Outputs(), nn.BatchNormEpsilon)
		return gazeLayer{c, engine.Vector(c.Outputs()).From(statistics.Scales), engine.Vector(c.Outputs()).From(statistics.Shifts)}
	}
	g.First = read("so_mask_conv.1", "so_mask_conv.3", len(roles), engine.Window{Size: 3, Stride: 2, Padding: 3, Dilation: 1})
	g.Second = read("so_mask_conv.5", "so_mask_conv.7", g.First.Filters.Outputs(), nn.Padded(3, 1, 1))
	channels, weight := g.Second.Filters.Outputs(), s.At("so_mask_fc.0.weight")
	shape := weight.Shape(engine.Any, channels*lastSide*lastSide)
	g.Whole = engine.NewConvolution(shape[0], channels, 1, engine.Window{Size: lastSide, Stride: 1, Dilation: 1}, weight.Values(shape...))
	g.Whole.Bias = s.At("so_mask_fc.0.bias").Vector(shape[0])
	g.Out = nn.ReadLinear(s.At("so_mask_fc.2"), shape[0], engine.Any)
	return g
}

func (g gazeReader) Forward(p *engine.Plan, maps engine.Map) engine.Tensor {
	var nearest []int32
	for first := 0; first < int(maps.Rows); first += maps.Height * maps.Width {
		for i := range gazeSide * gazeSide {
			nearest = append(nearest, int32(first+source(i/gazeSide, maps.Height)*maps.Width+source(i%gazeSide, maps.Width)))
		}
	}
	x := engine.Map{Tensor: p.Gather(maps.Tensor, engine.Known(p, 1, nearest)), Height: gazeSide, Width: gazeSide}
	x = g.Second.Forward(p, p.MaxPool(g.First.Forward(p, x), nn.Padded(3, 2, 1)))
	return g.Out.Forward(p, p.Convolve(x, g.Whole, engine.After{ReLU: true}).Tensor, engine.Then{})
}

// source is the cell that PyTorch's nearest resize reads, in its own float32 arithmetic.
func source(cell, cells int) int { return int(float32(cell) * (float32(cells) / gazeSide)) }

func (l gazeLayer) Forward(p *engine.Plan, x engine.Map) engine.Map {
	x = p.Convolve(x, l.Filters, engine.After{ReLU: true, Full: true})
	x.Tensor = p.Add(p.Multiply(x.Tensor, p.Weight(l.Scales)), p.Weight(l.Shifts))
	return x
}
