package bert

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/internal/testkit"
)

func TestStagesMatchTransformers(t *testing.T) {
	for _, name := range []string{"bert", "bert-real"} {
		t.Run(name, func(t *testing.T) {
			fixture, device := testkit.ReadNetwork(t, name), testkit.Device(t, engine.Float32)
			fixture.RequireVariety(t, "encoder")
			s, dir := fixture.Open(t, device, engine.WeightsFile, VocabularyFile)
			e := Read(s.At("bert"), Config{})
			require.NoError(t, s.Load(device, &e))
			for _, c := range fixture.Cases {
				c.Run(t, device, func(p *engine.Plan) {
					tokens := p.Ints("tokens", len(c.Tokens), 1)
					p.Output("embeddings", e.Embed(p, tokens, p.Weight(e.Positions), 0))
					p.Output("encoder", e.Forward(p, tokens))
				}, engine.Data{"tokens": c.Tokens}, "embeddings", "encoder")
				if c.Text != "" {
					pieces, err := e.Vocabulary(dir)
					require.NoError(t, err)
					assert.Equal(t, c.Tokens[1:len(c.Tokens)-1], pieces.Encode(c.Text))
				}
			}
		})
	}
}
