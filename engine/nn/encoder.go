package nn

import (
	"fmt"
	"slices"

	"regioncap/engine"
)

// Activation is a function, by its name in config.json.
type Activation struct{ engine.Activation }

var activations = map[string]engine.Activation{
	"gelu": engine.GELU, "gelu_pytorch_tanh": engine.GELUTanh, "gelu_new": engine.GELUTanh,
	"quick_gelu": engine.QuickGELU, "silu": engine.SiLU,
}

// UnmarshalText looks the name up.
func (a *Activation) UnmarshalText(name []byte) error {
	var known bool
	if a.Activation, known = activations[string(name)]; !known {
		return fmt.Errorf("the activation %q is not supported", name)
	}
	return nil
}

// Config is the sizes that every transformer's config.json gives.
type Config struct {
	Width      int        `json:"hidden_size"`
	Hidden     int        `json:"intermediate_size"`
	Layers     int        `json:"num_hidden_layers"`
	Heads      int        `json:"num_attention_heads"`
	Activation Activation `json:"hidden_act"`
	Epsilon    float32    `json:"layer_norm_eps"`
}

// Check refuses a config that no network can have. The others are a network's further sizes.
func (c Config) Check(others ...int) error {
	const maxLayers, maxSize = 1 << 10, 1 << 20
	sizes := append([]int{c.Width, c.Hidden, c.Layers, c.Heads}, others...)
	if slices.Min(sizes) < 1 || slices.Max(sizes) > maxSize || c.Layers > maxLayers {
		return fmt.Errorf("config.json has a size that is missing or out of range, among %v", sizes)
	}
	if c.Width%c.Heads != 0 || c.HeadSize() > engine.MaxHeadSize {
		return fmt.Errorf("config.json has a width of %d, which does not make %d heads of up to %d",
			c.Width, c.Heads, engine.MaxHeadSize)
	}
	return nil
}

// HeadSize is the width of one attention head.
func (c Config) HeadSize() int { return c.Width / c.Heads }

// Encoder is the stack of pre-norm transformer blocks in CLIP and SigLIP.
type Encoder struct {
	Blocks []Block `tensor:"layers"`
	config Config
}

// Block is self-attention and then a two-layer network, each added to its input.
type Block struct {
	AttentionNorm Norm   `tensor:"layer_norm1"`
	QKV           Linear `tensor:"self_attn.q_proj+self_attn.k_proj+self_attn.v_proj"`
	Out           Linear `tensor:"self_attn.out_proj"`
	MLPNorm       Norm   `tensor:"layer_norm2"`
	Up            Linear `tensor:"mlp.fc1"`
	Down          Linear `tensor:"mlp.fc2"`
}

// NewEncoder returns an encoder to be loaded.
func NewEncoder(c Config) Encoder {
	e := Encoder{make([]Block, c.Layers), c}
	for i := range e.Blocks {
		e.Blocks[i] = Block{
			AttentionNorm: NewLayerNorm(c.Width, c.Epsilon),
			QKV:           NewLinear(c.Width, c.Width, c.Width, c.Width),
			Out:           NewLinear(c.Width, c.Width),
			MLPNorm:       NewLayerNorm(c.Width, c.Epsilon),
			Up:            NewLinear(c.Width, c.Hidden),
			Down:          NewLinear(c.Hidden, c.Width),
		}
	}
	return e
}

// Forward maps x, [tokens, width], to the same shape.
func (e Encoder) Forward(p *engine.Plan, x engine.Tensor, mask engine.Mask) engine.Tensor {
	width := e.config.Width
	for _, b := range e.Blocks {
		qkv := b.QKV.Forward(p, b.AttentionNorm.Forward(p, x), engine.Then{})
		q, k, v := p.Columns(qkv, 0, width), p.Columns(qkv, width, width), p.Columns(qkv, 2*width, width)
		x = b.Out.Forward(p, p.Attention(q, k, v, e.config.HeadSize(), mask), engine.Then{Add: x})
		hidden := b.Up.Forward(p, b.MLPNorm.Forward(p, x), engine.Then{Activate: e.config.Activation.Activation})
		x = b.Down.Forward(p, hidden, engine.Then{Add: x})
	}
	return x
}

// Apart returns the data for Mask.Sequences under which each token sees all those of its own photo, and no others.
func Apart(photos, tokens int) (spans []int32) {
	for first := 0; first < photos*tokens; first += tokens {
		spans = engine.Span{FirstQuery: first, Queries: tokens, FirstKey: first, Keys: tokens}.AppendTo(spans)
	}
	return spans
}
