package owlvit

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/engine/photo"
	"regioncap/internal/testkit"
)

func TestAPhotosRegionsDoNotDependOnItsBatch(t *testing.T) {
	// A product may sum in another order when it has more rows.
	for precision, rounding := range map[engine.Precision]float64{engine.Float32: 1e-4, engine.Auto: 0.03} {
		for _, name := range []string{"tiny-owlvit", "tiny-owlv2"} {
			m := load(t, precision, testkit.Path("testdata", name))
			detector, err := m.At(m.Size())
			require.NoError(t, err)
			var photos []*photo.Photo
			var alone []*Regions
			for _, file := range []string{"wide.png", "portrait.png", "square.png", "landscape.png"} {
				prepared, regions := encode(t, m, m.Size(), testkit.Path("testdata", "photos", file))
				photos, alone = append(photos, prepared), append(alone, regions)
			}
			together, err := detector.encode(photos)
			require.NoError(t, err)
			for i, want := range alone {
				require.InDeltaSlice(t, want.embeddings, together[i].embeddings, rounding, "%s, %s", name, precision)
				require.InDeltaSlice(t, want.calibration, together[i].calibration, 10*rounding, "%s, %s", name, precision)
				for j, b := range want.boxes {
					require.InDeltaSlice(t, corners(b), corners(together[i].boxes[j]), 100*rounding, "%s, %s", name, precision)
				}
			}
		}
	}
}

func TestTheFeaturesOfAPatchsCellAreItsEmbedding(t *testing.T) {
	for _, name := range []string{"tiny-owlvit", "tiny-owlv2"} {
		m := load(t, engine.Float32, testkit.Path("testdata", name))
		_, r := encode(t, m, m.Size(), testkit.Path("testdata", "photos", "landscape.png"))
		cell := box.Box{X1: 2, Y1: 1, X2: 3, Y2: 2}.Scale(r.across/float32(r.grid), r.down/float32(r.grid))
		features, err := r.Features([]box.Box{r.boxes[0], cell, cell})
		require.NoError(t, err)
		require.Len(t, features, 3)
		width := m.config.Projection
		assert.InDeltaSlice(t, r.embeddings[(int(r.grid)+2)*width:][:width], features[2], 1e-4, name)
	}
}
