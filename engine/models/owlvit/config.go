package owlvit

import (
	"errors"
	"fmt"

	"regioncap/engine"
	"regioncap/engine/nn"
)

type config struct {
	Type   string `json:"model_type"`
	Vision struct {
		nn.Config
		ImageSize int `json:"image_size"`
		PatchSize int `json:"patch_size"`
	} `json:"vision_config"`
	Text struct {
		nn.Config
		Vocabulary int `json:"vocab_size"`
		Context    int `json:"max_position_embeddings"`
	} `json:"text_config"`
	Projection int `json:"projection_dim"`

	pixels engine.Normalization
}

// readConfig starts from the defaults of transformers, which leaves out of the file what equals them.
func readConfig(dir string) (config, error) {
	c := config{Projection: 512}
	quickGELU := nn.Activation{Activation: engine.QuickGELU}
	c.Vision.Config = nn.Config{Width: 768, Hidden: 3072, Layers: 12, Heads: 12, Epsilon: 1e-5, Activation: quickGELU}
	c.Text.Config = nn.Config{Width: 512, Hidden: 2048, Layers: 12, Heads: 8, Epsilon: 1e-5, Activation: quickGELU}
	c.Vision.ImageSize, c.Text.Vocabulary, c.Text.Context = 768, 49408, 16
	if err := engine.ReadJSON(dir, "config.json", &c); err != nil {
		return c, err
	}
	usualPatchSize, known := map[string]int{"owlvit": 32, "owlv2": 16}[c.Type]
	if !known {
		return c, fmt.Errorf("%s holds a model of type %q, but the detector must be an OWL-ViT or OWLv2", dir, c.Type)
	}
	if c.Vision.PatchSize == 0 {
		c.Vision.PatchSize = usualPatchSize
	}
	if err := engine.ReadJSON(dir, "preprocessor_config.json", &c.pixels); err != nil {
		return c, err
	}
	err := errors.Join(c.Vision.Check(c.Vision.ImageSize, c.Vision.PatchSize),
		c.Text.Check(c.Text.Vocabulary, c.Text.Context, c.Projection), c.pixels.Check())
	if err != nil {
		return c, fmt.Errorf("%s: %w", dir, err)
	}
	return c, nil
}

// pads reports whether the model takes a photo padded to a square, and not stretched to one.
func (c config) pads() bool { return c.Type == "owlv2" }

// grid rounds an input's side down to whole patches.
func (c config) grid(size int) grid { return grid(size / c.Vision.PatchSize) }
