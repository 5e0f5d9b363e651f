//go:build emulated

package cuda_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"regioncap"
	"regioncap/internal/testkit"
)

func TestDETRMatchesTransformers(t *testing.T) {
	fixture := testkit.ReadNetwork(t, "detr")
	e, err := regioncap.Open(t.Context(), regioncap.Options{
		Captioner: regioncap.None, Detector: fixture.Folder(t), Device: "cuda", Precision: regioncap.Float32,
	})
	require.NoError(t, err)
	defer func() { require.NoError(t, e.Close()) }()
	c := fixture.Cases[0]
	regions, err := e.Detect(t.Context(), regioncap.File(testkit.Path(c.FileName)), regioncap.DetectOptions{})
	require.NoError(t, err)
	for i, want := range c.Regions {
		want.Compare(t, regions[i].Label, regions[i].Score, regions[i].Box)
	}
}
