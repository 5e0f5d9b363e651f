package owlvit

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/engine/hub"
	"regioncap/engine/photo"
	"regioncap/internal/testkit"
)

// fixture is what transformers answered; testdata/README.md describes it.
type fixture struct {
	Labels []string
	Photos []struct {
		FileName   string `json:"file_name"`
		Detections []struct {
			Size   int
			Tokens []int
			Boxes  [][4]float32
			Logits [][]float32
		}
	}
}

func load(t *testing.T, precision engine.Precision, dir string) *Model {
	t.Helper()
	m, err := Load(testkit.Device(t, precision), dir)
	require.NoError(t, err)
	return m
}

func encode(t *testing.T, m *Model, size int, path string) (*photo.Photo, *Regions) {
	t.Helper()
	detector, err := m.At(size)
	require.NoError(t, err)
	prepared, err := detector.Prepare(testkit.Photo(t, path))
	require.NoError(t, err)
	regions, err := detector.Encode(prepared)
	require.NoError(t, err)
	return prepared, regions
}

func corners(b box.Box) []float32 { return []float32{b.X1, b.Y1, b.X2, b.Y2} }

func checkParity(t *testing.T, dir, fixturePath, photos string) {
	const tolerance = 1e-3
	m, f := load(t, engine.Float32, dir), testkit.ReadJSON[fixture](t, fixturePath)
	require.NotEmpty(t, f.Photos)
	for _, p := range f.Photos {
		t.Run(filepath.Base(p.FileName), func(t *testing.T) {
			path := testkit.Optional(t, photos, p.FileName)
			size := testkit.Photo(t, path).Original
			width, height := float32(size.X), float32(size.Y)
			for _, want := range p.Detections {
				prepared, regions := encode(t, m, want.Size, path)
				across, down := width*float32(want.Size)/float32(prepared.Width), height*float32(want.Size)/float32(prepared.Height)
				logits, err := regions.Logits(f.Labels)
				require.NoError(t, err)
				for i, token := range want.Tokens {
					x, y, w, h := want.Boxes[i][0], want.Boxes[i][1], want.Boxes[i][2], want.Boxes[i][3]
					expected := box.Box{X1: x - w/2, Y1: y - h/2, X2: x + w/2, Y2: y + h/2}.Clip(width/across, height/down)
					require.InDeltaSlice(t, corners(expected), corners(regions.Boxes()[token].Scale(1/across, 1/down)), tolerance)
					for label, logit := range want.Logits[i] {
						assert.InDelta(t, logit, logits[label][token], tolerance, "size %d, token %d", want.Size, token)
					}
				}
			}
		})
	}
}

func TestTinyModelMatchesTransformers(t *testing.T) {
	dir := testkit.Path("testdata", "tiny-owlvit")
	checkParity(t, dir, filepath.Join(dir, "expected.json"), "testdata/photos")
}

func TestTinyOWLv2MatchesTransformers(t *testing.T) {
	dir := testkit.Path("testdata", "tiny-owlv2")
	checkParity(t, dir, filepath.Join(dir, "expected.json"), "testdata/photos")
}

func TestRealModelMatchesTransformers(t *testing.T) {
	checkParity(t, testkit.Model(t, hub.DefaultDetector, Files), testkit.Path("testdata", "parity", "owlvit.json"), "")
}
