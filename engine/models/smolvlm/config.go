package smolvlm

import (
	"cmp"
	"errors"
	"fmt"

	"regioncap/engine"
	"regioncap/engine/nn"
)

type config struct {
	Type   string       `json:"model_type"`
	Vision visionConfig `json:"vision_config"`
	Text   textConfig   `json:"text_config"`
	// Shuffle is the side of the square of patches that makes one token.
	Shuffle int `json:"scale_factor"`

	pixels preprocessing
}

type visionConfig struct {
	nn.Config
	ImageSize int `json:"image_size"`
	PatchSize int `json:"patch_size"`
}

type textConfig struct {
	nn.Config
	KeyHeads   int     `json:"num_key_value_heads"`
	Vocabulary int     `json:"vocab_size"`
	Context    int     `json:"max_position_embeddings"`
	RMSEpsilon float32 `json:"rms_norm_eps"`
	rope               // where transformers 4 writes it
	Rope       *rope   `json:"rope_parameters"`
	Scaling    *rope   `json:"rope_scaling"`
}

type rope struct {
	Theta float64 `json:"rope_theta"`
	Type  string  `json:"rope_type"`
}

type preprocessing struct {
	engine.Normalization
	Tiled struct {
		LongestEdge int `json:"longest_edge"`
	} `json:"size"`
}

// readConfig starts from the defaults of transformers, which leaves out of the file what equals them.
func readConfig(dir string) (config, error) {
	c := config{
		Shuffle: 2,
		Vision: visionConfig{ImageSize: 224, PatchSize: 32, Config: nn.Config{
			Width: 1152, Hidden: 3072, Layers: 12, Heads: 16, Epsilon: 1e-6, Activation: nn.Activation{Activation: engine.GELUTanh},
		}},
		Text: textConfig{Vocabulary: 32000, Context: 2048, RMSEpsilon: 1e-6, rope: rope{Theta: 10000}, Config: nn.Config{
			Width: 4096, Hidden: 11008, Layers: 32, Heads: 32, Activation: nn.Activation{Activation: engine.SiLU},
		}},
	}
	if err := engine.ReadJSON(dir, "config.json", &c); err != nil {
		return c, err
	}
	if c.Type != "idefics3" && c.Type != "smolvlm" {
		return c, fmt.Errorf("%s holds a model of type %q, but the captioner must be a SmolVLM", dir, c.Type)
	}
	if err := engine.ReadJSON(dir, "preprocessor_config.json", &c.pixels); err != nil {
		return c, err
	}
	c.Text.KeyHeads = cmp.Or(c.Text.KeyHeads, c.Text.Heads)
	if c.Text.Rope != nil {
		c.Text.rope = *c.Text.Rope
	}
	if err := c.check(); err != nil {
		return c, fmt.Errorf("%s: %w", dir, err)
	}
	return c, nil
}

func (c config) check() error {
	err := errors.Join(
		c.Vision.Check(c.Vision.ImageSize, c.Vision.PatchSize, c.Shuffle, c.pixels.Tiled.LongestEdge),
		c.Text.Check(c.Text.KeyHeads, c.Text.Vocabulary, c.Text.Context),
		c.pixels.Check())
	switch {
	case err != nil:
		return err
	case c.grid() == 0 || c.grid()%c.Shuffle != 0:
		return fmt.Errorf("config.json has %d patches a side, which its scale_factor of %d does not divide", c.grid(), c.Shuffle)
	case c.Text.Heads%c.Text.KeyHeads != 0 || c.Text.HeadSize()%2 != 0:
		return errors.New("config.json has attention heads that do not form groups, or are of odd width")
	case c.Text.Scaling != nil || cmp.Or(c.Text.Type, "default") != "default":
		return errors.New("config.json scales its rotary positions, which is not supported")
	}
	return nil
}

// grid is the number of patches along a tile's side.
func (c config) grid() int { return c.Vision.ImageSize / c.Vision.PatchSize }

func (c config) tokensPerTile() int { return c.grid() * c.grid() / (c.Shuffle * c.Shuffle) }
