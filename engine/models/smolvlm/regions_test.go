package smolvlm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/internal/testkit"
)

func TestAPhotosFeaturesDoNotDependOnItsBatch(t *testing.T) {
	// A product may sum in another order when it has more rows.
	for precision, rounding := range map[engine.Precision]float64{engine.Float32: 1e-4, engine.Auto: 0.1} {
		m := load(t, precision, testkit.Path("testdata", "tiny-smolvlm"))
		var photos []Tiles
		for i, file := range []string{"wide.png", "landscape.png", "portrait.png", "square.png"} {
			tiles, err := m.Prepare(testkit.Photo(t, testkit.Path("testdata", "photos", file)), i == 1)
			require.NoError(t, err)
			photos = append(photos, tiles)
		}
		encodeBy := func(batch int) []Features {
			m.toTokens = m.newEncoder(batch, "tokens", m.config.tokensPerTile()*m.config.Text.Width)
			features, err := m.Encode(photos...)
			require.NoError(t, err)
			return features
		}
		together := encodeBy(4)
		for i, alone := range encodeBy(1) {
			require.InDeltaSlice(t, alone, together[i], rounding, precision)
		}
	}
}

func TestTheRegionOfAWholePhotoIsThePhoto(t *testing.T) {
	m := load(t, engine.Float32, testkit.Path("testdata", "tiny-smolvlm"))
	photo := testkit.Photo(t, testkit.Path("testdata", "photos", "landscape.png"))
	tiles, err := m.Prepare(photo, false)
	require.NoError(t, err)
	want, err := m.Encode(tiles)
	require.NoError(t, err)
	patches, err := m.EncodePatches(tiles, photo.Original)
	require.NoError(t, err)

	whole := box.Box{X2: float32(photo.Width), Y2: float32(photo.Height)}
	features, err := patches.Region(whole)
	require.NoError(t, err)
	assert.InDeltaSlice(t, want[0], features, 1e-4)
}
