package oscar

import (
	"fmt"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/engine/models/found"
	"regioncap/engine/search"
	"regioncap/internal/seeded"
	"regioncap/internal/testkit"
)

var size = image.Pt(640, 480)

// regionsOf returns those that the reference was given.
func regionsOf(number int, labels []string, width int) (regions []found.Region) {
	own := seeded.Tensor{Shape: []uint64{uint64(len(labels) * width)}, Mean: 1, Reach: 1}.Values(fmt.Sprint("regions ", number))
	shared := seeded.Tensor{Shape: []uint64{uint64(width)}, Reach: 2}.Values(fmt.Sprint("photo ", number))
	for i := range own {
		own[i] += shared[i%width]
	}
	for i, label := range labels {
		x := float32(i)
		regions = append(regions, found.Region{
			Label: label, Box: box.Box{X1: 3 * x, Y1: 2 * x, X2: 100 + 5*x, Y2: 50 + 4*x}, Features: own[i*width:][:width],
		})
	}
	return regions
}

func TestTokensMatchTheAuthorsCode(t *testing.T) {
	fixture, device := testkit.ReadNetwork(t, "oscar"), testkit.Device(t, engine.Float32)
	fixture.RequireVariety(t, "first")
	s, dir := fixture.Open(t, device)
	m, err := Load(device, s, dir)
	require.NoError(t, err)
	for number, c := range fixture.Cases {
		regions := regionsOf(number, c.Labels, m.Features())
		d, err := m.read(m.inputs(regions, size))
		require.NoError(t, err)
		outcomes, err := d.Advance([]search.Step{{Feed: []int32{m.pieces.Start}}}, m.pieces.Size())
		require.NoError(t, err)
		first := make([]float32, m.pieces.Size())
		for _, candidate := range outcomes[0].Best {
			first[candidate.Token] = candidate.LogProb
		}
		c.Compare(t, "first", first)

		for _, want := range c.Searches {
			result, err := m.Write(t.Context(), regions, size, want.Beams)
			require.NoError(t, err)
			assert.Equal(t, want.Tokens, result.Tokens)
			var mean float32
			for _, logProb := range result.LogProbs {
				mean += logProb / float32(len(result.LogProbs))
			}
			assert.InDelta(t, want.Score, mean, testkit.Tolerance)
		}
	}
}
