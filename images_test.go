package regioncap_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap"
)

func openModels(t *testing.T, options regioncap.Options) *regioncap.Engine {
	t.Helper()
	options.Device = "cpu"
	e, err := regioncap.Open(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	return e
}

func TestSliversGiveFiniteResultsInsideThePhoto(t *testing.T) {
	for _, detector := range []string{"testdata/tiny-owlvit", "testdata/tiny-owlv2"} {
		e := openModels(t, regioncap.Options{Captioner: "testdata/tiny-smolvlm", Detector: detector})
		for _, size := range []image.Point{{1, 1}, {300, 1}, {1, 300}} {
			sliver := regioncap.Pixels(image.NewGray(image.Rectangle{Max: size}))
			for _, tiles := range []bool{false, true} {
				caption, err := e.Caption(t.Context(), sliver, regioncap.CaptionOptions{Parts: 2, Tiles: tiles})
				require.NoError(t, err)
				assert.True(t, caption.Score > 0 && caption.Score <= 1, "%v: %v", size, caption.Score)
			}
			regions, err := e.Detect(t.Context(), sliver, regioncap.DetectOptions{Labels: []string{"a"}, Threshold: 1e-9})
			require.NoError(t, err)
			for _, r := range regions {
				assert.Equal(t, r.Box.Clip(float32(size.X), float32(size.Y)), r.Box)
				assert.True(t, r.Score > 0 && r.Score <= 1, "%v: %v", size, r.Score)
			}
		}
	}
}

func TestAPhotosCaptionIsTheSameInAnyBatch(t *testing.T) {
	e := openModels(t, regioncap.Options{Captioner: "testdata/tiny-smolvlm", Detector: "testdata/tiny-owlvit"})
	paths, err := filepath.Glob("testdata/photos/*")
	require.NoError(t, err)
	calls := make([]int, 3*len(paths))
	caption := func(call int) regioncap.Caption {
		c, err := e.Caption(t.Context(), regioncap.File(paths[call/3]), regioncap.CaptionOptions{Parts: 2, Beams: 1 + call%3})
		assert.NoError(t, err)
		return c
	}
	alone := make([]regioncap.Caption, len(calls))
	for call := range calls {
		calls[call], alone[call] = call, caption(call)
	}
	require.NotEqual(t, alone[0].Text, alone[3].Text, "the photos must matter")
	for range 2 {
		var batch sync.WaitGroup
		for _, call := range calls {
			batch.Go(func() {
				together := caption(call)
				assert.Equal(t, alone[call].Text, together.Text)
				assert.InDelta(t, alone[call].Score, together.Score, 1e-3)
			})
		}
		batch.Wait()
		slices.Reverse(calls)
	}
}

func TestAHeaderThatClaimsAnEndlessSideIsRefused(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 1<<17+1, 1))))
	e := openModels(t, regioncap.Options{Captioner: "testdata/tiny-smolvlm", Detector: regioncap.None})
	_, err := e.Caption(t.Context(), regioncap.Bytes(file.Bytes()), regioncap.CaptionOptions{})
	assert.ErrorContains(t, err, "too large")
}

// storedSideways returns a JPEG of the picture turned left, with the EXIF orientation that turns it back.
func storedSideways(t *testing.T, upright image.Image) []byte {
	size := upright.Bounds().Size()
	turned := image.NewRGBA(image.Rect(0, 0, size.Y, size.X))
	for y := range size.Y {
		for x := range size.X {
			turned.Set(y, size.X-1-x, upright.At(x, y))
		}
	}
	var plain bytes.Buffer
	require.NoError(t, jpeg.Encode(&plain, turned, &jpeg.Options{Quality: 95}))
	const exif = "Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	head := binary.BigEndian.AppendUint16([]byte("\xff\xd8\xff\xe1"), uint16(2+len(exif)))
	return slices.Concat(head, []byte(exif), plain.Bytes()[2:])
}

func TestDefaultModelsOnACat(t *testing.T) {
	if testing.Short() {
		t.Skip("needs the real models")
	}
	e := openModels(t, regioncap.Options{})
	data, err := os.ReadFile("docs/demo.jpg")
	require.NoError(t, err)

	caption, err := e.Caption(t.Context(), regioncap.Bytes(data), regioncap.CaptionOptions{Parts: 2})
	require.NoError(t, err)
	assert.Regexp(t, `^An? .*\bcat\b.*\.$`, caption.Text)

	regions, err := e.Detect(t.Context(), regioncap.Bytes(data), regioncap.DetectOptions{Labels: []string{"excavator"}})
	require.NoError(t, err)
	assert.Empty(t, regions)

	cat, err := jpeg.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	size := cat.Bounds().Size()
	wide := image.NewRGBA(image.Rect(0, 0, 3*size.X, 2*size.Y))
	corner := image.Rectangle{wide.Rect.Max.Sub(size), wide.Rect.Max}
	draw.Draw(wide, wide.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(wide, corner, cat, image.Point{}, draw.Src)
	regions, err = e.Detect(t.Context(), regioncap.Bytes(storedSideways(t, wide)), regioncap.DetectOptions{Labels: []string{"cat"}})
	require.NoError(t, err)
	require.NotEmpty(t, regions)
	want := regioncap.Box{X1: float32(corner.Min.X), Y1: float32(corner.Min.Y), X2: float32(corner.Max.X), Y2: float32(corner.Max.Y)}
	assert.Greater(t, regions[0].Box.IoU(want), float32(0.6), "the box is in the upright photo's far corner")
}
