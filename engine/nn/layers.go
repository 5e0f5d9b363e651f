// Package nn holds the layers that several networks share. Tags name tensors as Hugging Face's checkpoints do.
package nn

import "regioncap/engine"

// Linear is a matrix product with an optional bias.
type Linear struct {
	Weight *engine.Weight `tensor:"weight"`
	Bias   *engine.Weight `tensor:"bias"`
}

// NewLinear returns a layer with a bias. Several outputs stack that many layers, side by side.
func NewLinear(inputs int, outputs ...int) Linear {
	return Linear{engine.Matrix(inputs, outputs...), engine.Vector(outputs...)}
}

// NewProjection is NewLinear without the bias.
func NewProjection(inputs int, outputs ...int) Linear {
	return Linear{Weight: engine.Matrix(inputs, outputs...)}
}

// Forward applies the layer, and what follows it.
func (l Linear) Forward(p *engine.Plan, x engine.Tensor, then engine.Then) engine.Tensor {
	return p.Linear(x, l.Weight, l.Bias, then)
}

// Norm is a layer norm or an RMS norm.
type Norm struct {
	Gain    *engine.Weight `tensor:"weight"`
	Bias    *engine.Weight `tensor:"bias"`
	kind    engine.NormKind
	epsilon float32
}

// NewLayerNorm returns a norm that centres and scales each row.
func NewLayerNorm(width int, epsilon float32) Norm {
	return Norm{engine.Vector(width), engine.Vector(width), engine.LayerNorm, epsilon}
}

// NewRMSNorm returns a norm that only scales each row.
func NewRMSNorm(width int, epsilon float32) Norm {
	return Norm{engine.Vector(width), nil, engine.RMSNorm, epsilon}
}

// Forward normalises x for the next product.
func (n Norm) Forward(p *engine.Plan, x engine.Tensor) engine.Tensor { return n.forward(p, x, false) }

// ForwardFull normalises x into float32, for a result that goes on as the residual stream.
func (n Norm) ForwardFull(p *engine.Plan, x engine.Tensor) engine.Tensor {
	return n.forward(p, x, true)
}

func (n Norm) forward(p *engine.Plan, x engine.Tensor, full bool) engine.Tensor {
	return p.Norm(x, engine.Norm{Kind: n.kind, Epsilon: n.epsilon, Gain: n.Gain, Bias: n.Bias, Full: full})
}
