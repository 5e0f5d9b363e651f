// Package smolvlm is the SmolVLM family of captioners: a SigLIP encoder turns a photo into a few dozen tokens, and a
// Llama reads them as part of a chat.
package smolvlm

import (
	"fmt"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"regioncap/engine"
	"regioncap/engine/models/internal/merge"
)

// Files are what Load reads from a model's folder.
var Files = []string{"config.json", "preprocessor_config.json", "tokenizer.json", engine.WeightsFile}

// Model is a loaded captioner. Prepare and Encode are safe for concurrent use; see NewSession for the rest.
type Model struct {
	device  *engine.Device
	config  config
	chat    *chat
	vision  *vision
	llama   *llama
	cache   *engine.Array
	readers chan *Reader // holds the only one, while it is free

	toTokens, toPatches *merge.Queue[[]uint8, []float32]
}

// Load puts the model in dir on the device.
func Load(device *engine.Device, dir string) (*Model, error) {
	c, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	checkpoint, err := device.OpenCheckpoint(dir)
	if err != nil {
		return nil, err
	}
	m := &Model{device: device, config: c, vision: newVision(c), llama: newLlama(c.Text)}
	m.cache = device.NewArray(m.llama.cacheWidth())
	m.readers = make(chan *Reader, 1)
	m.readers <- &Reader{session: Session{model: m, cache: device.NewArray(m.llama.cacheWidth())}}
	photos, _ := device.Batch()
	m.toTokens = m.newEncoder(photos, "tokens", c.tokensPerTile()*c.Text.Width)
	m.toPatches = m.newEncoder(photos, "patches", c.grid()*c.grid()*c.Vision.Width)

	var loading errgroup.Group
	loading.Go(func() (err error) {
		m.chat, err = loadChat(filepath.Join(dir, "tokenizer.json"))
		return err
	})
	loading.Go(func() error { return device.Load(checkpoint, "model", m.vision) })
	loading.Go(func() error { return device.Load(checkpoint, "", m.llama) })
	if err := loading.Wait(); err != nil {
		return nil, err
	}
	return m, nil
}

// Batch is how many photos to encode at once, and how many captions to write at once.
func (m *Model) Batch() (photos, captions int) { return m.device.Batch() }

// Text decodes generated tokens.
func (m *Model) Text(tokens ...int32) string { return m.chat.Decode(tokens) }

// Tokens encodes plain text.
func (m *Model) Tokens(text string) []int32 { return m.chat.Encode(text) }

// EndToken is the token with which the model ends its answer.
func (m *Model) EndToken() int32 { return m.chat.endOfTurn }

// CheckLength refuses a prompt that, with an answer of maxTokens, would not fit the model's context.
func (m *Model) CheckLength(prompt Prompt, maxTokens int) error {
	if limit := m.config.Text.Context; len(prompt)+maxTokens > limit {
		return fmt.Errorf("the prompt has %d tokens with its photo, and the answer up to %d, but the model takes %d in all",
			len(prompt), maxTokens, limit)
	}
	return nil
}
