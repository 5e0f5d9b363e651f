package synthetic_test

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap"
	"regioncap/engine"
	"regioncap/engine/hub"
	"regioncap/engine/models/smolvlm"
	"regioncap/engine/photo"
	"regioncap/internal/synthetic"
	"regioncap/internal/testkit"
)

func TestTheLoadReachesEveryStage(t *testing.T) {
	captioner, detector, err := synthetic.WriteModels(t.TempDir(), synthetic.Tiny)
	require.NoError(t, err)
	e, err := regioncap.Open(t.Context(), regioncap.Options{Captioner: captioner, Detector: detector, Device: "cpu"})
	require.NoError(t, err)
	defer e.Close()
	jpeg, err := synthetic.JPEG(0.03)
	require.NoError(t, err)
	size, err := photo.Measure(jpeg)
	require.NoError(t, err)
	assert.Equal(t, image.Pt(200, 150), size)

	parts, err := e.CaptionFixed(t.Context(), regioncap.Bytes(jpeg), 12, "A bird is standing on a branch.", 2)
	require.NoError(t, err)
	assert.NotEmpty(t, parts)
}

func TestThePromptHasItsRealLength(t *testing.T) {
	length := func(dir string) int {
		model, err := smolvlm.Load(testkit.Device(t, engine.Auto), dir)
		require.NoError(t, err)
		return len(model.Tokens("User:")) + len(model.Tokens("Describe the image in one short sentence.")) + len(model.Tokens("\nAssistant: A photo of"))
	}
	want := length(testkit.Model(t, hub.DefaultCaptioner, smolvlm.Files))
	captioner, _, err := synthetic.WriteModels(t.TempDir(), synthetic.Tiny)
	require.NoError(t, err)
	assert.Equal(t, want, length(captioner))
}
