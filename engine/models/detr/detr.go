// Package detr is the DETR detector (Carion et al., 2020), in Hugging Face's format: learned queries attend to a ResNet's
// cells, and each becomes a box and a class.
package detr

import (
	"cmp"
	"fmt"
	"slices"

	"regioncap/engine"
	"regioncap/engine/models/found"
	"regioncap/engine/nn"
	"regioncap/engine/photo"
)

// Files are what Load reads from a model's folder.
var Files = []string{"config.json", "preprocessor_config.json", engine.WeightsFile}

// sureScore is the least that DETR's authors show.
const sureScore = 0.7

type config struct {
	EncoderHeads int            `json:"encoder_attention_heads"`
	DecoderHeads int            `json:"decoder_attention_heads"`
	Activation   string         `json:"activation_function"`
	Positions    string         `json:"position_embedding_type"`
	Dilated      bool           `json:"dilation"`
	Labels       map[int]string `json:"id2label"`
}

type preprocessing struct {
	engine.Normalization
	Size struct {
		Short int `json:"shortest_edge"`
		Long  int `json:"longest_edge"`
	}
}

type network struct {
	Trunk
	Queries *engine.Weight
	Decoder nn.Layers
	Norm    nn.Norm
	Classes nn.Linear `tensor:",delicate"`
	Boxes   nn.MLP    `tensor:",delicate"`
}

func readNetwork(s engine.Scope, c config) *network {
	n := &network{Trunk: ReadTrunk(s.At("model.backbone.conv_encoder.model"), s.At("model.input_projection"),
		s.At("model.encoder.layers"), c.EncoderHeads, c.Dilated)}
	decoder := n.Sizes
	decoder.Heads = cmp.Or(c.DecoderHeads, n.Heads)
	n.Queries = s.At("model.query_position_embeddings.weight").Table(engine.Any, n.Width)
	n.Decoder = decoder.ReadLayers(s.At("model.decoder.layers"))
	n.Norm = nn.ReadLayerNorm(s.At("model.decoder.layernorm"), n.Width, n.Epsilon)
	n.Classes = nn.ReadLinear(s.At("class_labels_classifier"), n.Width, len(c.Labels)+1)
	n.Boxes = nn.ReadMLP(s.At("bbox_predictor"), n.Width, 4)
	return n
}

// Forward returns each query's logits of the classes and of its box.
func (n *network) Forward(p *engine.Plan, pixels engine.Map) (classes, boxes engine.Tensor) {
	memory := n.Encode(p, n.Cells(p, pixels))
	zeros := engine.Known(p, n.Width, make([]float32, n.Queries.Rows()*n.Width))
	x := n.Decoder.Forward(p, nn.Tokens{Values: zeros, Positions: p.Weight(n.Queries)}, memory).Values
	x = n.Norm.Forward(p, x)
	return n.Classes.Forward(p, x, engine.Then{Full: true}), n.Boxes.Forward(p, x)
}

// Model is a loaded detector. It is safe for concurrent use.
type Model struct {
	device  *engine.Device
	network *network
	labels  []string
	input   preprocessing
}

// Load puts the model in dir on the device.
func Load(device *engine.Device, dir string) (*Model, error) {
	m, c := &Model{device: device}, config{Activation: "relu", Positions: "sine"}
	if err := cmp.Or(engine.ReadJSON(dir, Files[0], &c), engine.ReadJSON(dir, Files[1], &m.input), m.input.Check()); err != nil {
		return nil, err
	}
	const maxSide = 4096
	switch size := m.input.Size; {
	case size.Short < 1 || size.Long < size.Short || size.Long > maxSide:
		return nil, fmt.Errorf("%s in %s needs a shortest_edge and a longest_edge from 1 to %d", Files[1], dir, maxSide)
	case c.Activation != "relu" || c.Positions != "sine":
		return nil, fmt.Errorf("the DETR in %s has %s and %s positions, but only relu and sine are supported", dir, c.Activation, c.Positions)
	case len(c.Labels) == 0:
		return nil, fmt.Errorf("%s in %s has no label map, id2label", Files[0], dir)
	}
	for class := range len(c.Labels) {
		m.labels = append(m.labels, c.Labels[class])
	}
	checkpoint, err := device.OpenCheckpoint(dir)
	if err != nil {
		return nil, err
	}
	s := checkpoint.Scope()
	m.network = readNetwork(s, c)
	return m, s.Load(device, m.network)
}

// Labels are the classes that the model knows.
func (m *Model) Labels() []string { return m.labels }

// Size is the short side at which the model sees photos.
func (m *Model) Size() int { return m.input.Size.Short }

// Threshold is the score from which regions are worth showing.
func (m *Model) Threshold() float32 { return sureScore }

// Features is 0, since regions have none.
func (m *Model) Features() int { return 0 }

// Prepare resizes a photo for Find.
func (m *Model) Prepare(p *photo.Photo) (*photo.Photo, error) {
	size, long := p.Original, m.input.Size.Long
	width, height := nn.Fit(size.X, size.Y, m.input.Size.Short, long)
	if min(width, height) < m.input.Size.Short { // transformers then scales the long side by the unrounded short one
		least, most := float64(min(size.X, size.Y)), float64(max(size.X, size.Y))
		if long = int(float64(long) * least / most * most / least); width < height {
			height = long
		} else {
			width = long
		}
	}
	return m.device.Resize(p, width, height, engine.Bilinear)
}

// Find returns a region for each query, best first.
func (m *Model) Find(prepared *photo.Photo) ([]found.Region, error) {
	queries, classes := m.network.Queries.Rows(), m.network.Classes.Outputs()
	chances, boxes := make([]float32, queries*classes), make([]float32, queries*4)
	if err := m.device.Run(m.job(prepared), engine.Data{"pixels": prepared.Pix, "chances": chances, "boxes": boxes}); err != nil {
		return nil, err
	}
	width, height := float32(prepared.Original.X), float32(prepared.Original.Y)
	regions := make([]found.Region, queries)
	for i := range regions {
		class, chance := Likeliest(chances[i*classes:][:classes])
		regions[i] = found.Region{Label: m.labels[class], Box: Box(boxes[4*i:], width, height).Clip(width, height), Score: chance}
	}
	slices.SortStableFunc(regions, func(a, b found.Region) int { return cmp.Compare(b.Score, a.Score) })
	return regions, nil
}

func (m *Model) job(prepared *photo.Photo) engine.Job {
	width, height := prepared.Width, prepared.Height
	return engine.Job{Stage: "detector: image", Key: [...]any{m, width, height}, Record: func(p *engine.Plan) {
		logits, boxes := m.network.Forward(p, nn.Pixels(p, "pixels", width, height, m.input.Normalization))
		p.Output("chances", p.Softmax(logits, 1))
		p.Output("boxes", boxes)
	}}
}
