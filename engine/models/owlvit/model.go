// Package owlvit is the OWL-ViT and OWLv2 detectors: each patch of a vision transformer proposes a box and an
// embedding, which is compared with the embeddings of any labels.
package owlvit

import (
	"fmt"
	"path/filepath"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	"regioncap/engine"
	"regioncap/engine/tokenizer"
)

// Files are what Load reads from a model's folder.
var Files = []string{"config.json", "preprocessor_config.json", "vocab.json", "merges.txt", engine.WeightsFile}

const labelsKept = 8192

// Model is a loaded detector. It is safe for concurrent use.
type Model struct {
	device     *engine.Device
	config     config
	checkpoint *engine.Checkpoint
	tokenizer  *tokenizer.Tokenizer
	start, end int32 // the tokens around a label
	vision     *vision
	positions  []float32 // on the host, for each Detector to fit to its size
	heads      *heads
	text       *text
	embeddings *lru.Cache[string, []float32]
}

// Load puts the model in dir on the device.
func Load(device *engine.Device, dir string) (*Model, error) {
	c, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	m := &Model{device: device, config: c, vision: newVision(c), heads: newHeads(c), text: newText(c)}
	if m.checkpoint, err = device.OpenCheckpoint(dir); err != nil {
		return nil, err
	}
	if m.positions, err = trainedPositions(m.checkpoint, c); err != nil {
		return nil, err
	}
	if m.embeddings, err = lru.New[string, []float32](labelsKept); err != nil {
		return nil, err
	}
	var loading errgroup.Group
	loading.Go(func() error { return m.loadTokenizer(dir) })
	loading.Go(func() error { return device.Load(m.checkpoint, c.Type+".vision_model", m.vision) })
	loading.Go(func() error { return device.Load(m.checkpoint, "", m.heads) })
	loading.Go(func() error { return device.Load(m.checkpoint, c.Type, m.text) })
	if err := loading.Wait(); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Model) loadTokenizer(dir string) (err error) {
	vocabulary := filepath.Join(dir, "vocab.json")
	if m.tokenizer, err = tokenizer.LoadCLIP(vocabulary, filepath.Join(dir, "merges.txt")); err != nil {
		return err
	}
	var hasStart, hasEnd bool
	m.start, hasStart = m.tokenizer.ID("<|startoftext|>")
	m.end, hasEnd = m.tokenizer.ID("<|endoftext|>")
	if !hasStart || !hasEnd {
		return fmt.Errorf("%s lacks <|startoftext|> or <|endoftext|>", vocabulary)
	}
	return nil
}

// Size is the side of the input that the model was trained on.
func (m *Model) Size() int { return m.config.Vision.ImageSize }
