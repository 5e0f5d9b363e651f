package smolvlm

import (
	"math"

	"regioncap/engine"
	"regioncap/engine/nn"
)

// llama is the language model.
type llama struct {
	Embeddings *engine.Weight `tensor:"model.text_model.embed_tokens.weight"`
	Blocks     []llamaBlock   `tensor:"model.text_model.layers,sensitive"`
	Norm       nn.Norm        `tensor:"model.text_model.norm"`
	Head       nn.Linear      `tensor:"lm_head,sensitive"`

	Angles *engine.Weight // of each position
	config textConfig
}

// In llamaBlock, the inputs of QKV and Down have a few huge values. In int8 those two would cause two thirds of the
// language model's error, with a third of its weights.
type llamaBlock struct {
	AttentionNorm nn.Norm   `tensor:"input_layernorm"`
	QKV           nn.Linear `tensor:"self_attn.q_proj+self_attn.k_proj+self_attn.v_proj,delicate"`
	Out           nn.Linear `tensor:"self_attn.o_proj"`
	MLPNorm       nn.Norm   `tensor:"post_attention_layernorm"`
	Gate          nn.Linear `tensor:"mlp.gate_proj"`
	Up            nn.Linear `tensor:"mlp.up_proj"`
	Down          nn.Linear `tensor:"mlp.down_proj,delicate"`
}

func newLlama(c textConfig) *llama {
	l := &llama{
		Embeddings: engine.Table(c.Vocabulary, c.Width),
		Blocks:     make([]llamaBlock, c.Layers),
		Norm:       nn.NewRMSNorm(c.Width, c.RMSEpsilon),
		Head:       nn.NewProjection(c.Width, c.Vocabulary),
		Angles:     engine.Constant(c.HeadSize(), rotaryAngles(c)),
		config:     c,
	}
	for i := range l.Blocks {
		l.Blocks[i] = llamaBlock{
			AttentionNorm: nn.NewRMSNorm(c.Width, c.RMSEpsilon),
			QKV:           nn.NewProjection(c.Width, c.Width, l.keyWidth(), l.keyWidth()),
			Out:           nn.NewProjection(c.Width, c.Width),
			MLPNorm:       nn.NewRMSNorm(c.Width, c.RMSEpsilon),
			Gate:          nn.NewProjection(c.Width, c.Hidden),
			Up:            nn.NewProjection(c.Width, c.Hidden),
			Down:          nn.NewProjection(c.Hidden, c.Width),
		}
	}
	return l
}

func (l *llama) keyWidth() int { return l.config.KeyHeads * l.config.HeadSize() }

// cacheWidth is a token's row in the cache: each block's key, then its value.
func (l *llama) cacheWidth() int { return len(l.Blocks) * 2 * l.keyWidth() }

// llamaInputs is a batch of new tokens from any number of sequences, one to a row.
type llamaInputs struct {
	tokens, positions   engine.Tensor
	features, imageRows engine.Tensor // the photos' tokens, and the rows that they replace
	cache, cacheRows    engine.Tensor // where the new keys and values go
	mask                engine.Mask   // whose key rows are rows of the cache
	wanted              engine.Tensor // the rows whose logits are needed
}

// Forward extends the cache, and returns the logits of the wanted rows.
func (l *llama) Forward(p *engine.Plan, in llamaInputs) engine.Tensor {
	width, keys := l.config.Width, l.keyWidth()
	x := p.Gather(p.Weight(l.Embeddings), in.tokens)
	p.Scatter(x, in.imageRows, in.features)
	angles := p.Gather(p.Weight(l.Angles), in.positions)
	for i, b := range l.Blocks {
		qkv := b.QKV.Forward(p, b.AttentionNorm.Forward(p, x), engine.Then{Full: true})
		p.Rotate(p.Columns(qkv, 0, width+keys), angles)
		cache := p.Columns(in.cache, 2*keys*i, 2*keys)
		p.Scatter(cache, in.cacheRows, p.Columns(qkv, width, 2*keys))
		q, k, v := p.Columns(qkv, 0, width), p.Columns(cache, 0, keys), p.Columns(cache, keys, keys)
		x = b.Out.Forward(p, p.Attention(q, k, v, l.config.HeadSize(), in.mask), engine.Then{Add: x})

		normed := b.MLPNorm.Forward(p, x)
		gate := b.Gate.Forward(p, normed, engine.Then{Activate: l.config.Activation.Activation})
		x = b.Down.Forward(p, b.Up.Forward(p, normed, engine.Then{Multiply: gate}), engine.Then{Add: x})
	}
	return l.Head.Forward(p, l.Norm.Forward(p, p.Gather(x, in.wanted)), engine.Then{Full: true})
}

// rotaryAngles returns each position's cosines and sines. The angles are rounded to float32, as they were in training.
func rotaryAngles(c textConfig) []float32 {
	size, half := c.HeadSize(), c.HeadSize()/2
	table := make([]float32, c.Context*size)
	for i := range half {
		frequency := 1 / float32(math.Pow(c.Theta, float64(i)/float64(half)))
		for position := range c.Context {
			sine, cosine := math.Sincos(float64(float32(position) * frequency))
			table[position*size+i], table[position*size+half+i] = float32(cosine), float32(sine)
		}
	}
	return table
}
