package engine_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/internal/testkit"
)

func TestResizeIsWithinOneLevelOfPillow(t *testing.T) {
	device := testkit.Device(t, engine.Auto)
	sources, err := filepath.Glob(testkit.Path("testdata", "resize", "*.source.png"))
	require.NoError(t, err)
	require.NotEmpty(t, sources)
	for _, source := range sources {
		for name, filter := range map[string]engine.Filter{"bicubic": engine.Bicubic, "lanczos": engine.Lanczos} {
			path := strings.TrimSuffix(source, "source.png") + name + ".png"
			want := testkit.Photo(t, path)
			got, err := device.Resize(testkit.Photo(t, source), want.Width, want.Height, filter)
			require.NoError(t, err)
			assert.InDeltaSlice(t, want.Pix, got.Pix, 1, path)
		}
	}
}
