package transvg

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/photo"
	"regioncap/internal/testkit"
)

func load(t *testing.T) (testkit.Network, *Model) {
	fixture, device := testkit.ReadNetwork(t, "transvg"), testkit.Device(t, engine.Float32)
	s, dir := fixture.Open(t, device)
	m, err := Load(device, s, dir)
	require.NoError(t, err)
	return fixture, m
}

func encode(t *testing.T, m *Model, p *photo.Photo) *encoded {
	prepared, err := m.Prepare(p)
	require.NoError(t, err)
	encoded, err := m.encode(prepared)
	require.NoError(t, err)
	return encoded
}

func TestStagesMatchTheAuthorsCode(t *testing.T) {
	fixture, m := load(t)
	fixture.RequireVariety(t, "features")
	for i, c := range fixture.Cases {
		encoded := encode(t, m, testkit.Photo(t, testkit.Path(c.FileName)))
		c.Compare(t, "features", encoded.features)
		b, err := encoded.ground(c.Text)
		require.NoError(t, err)
		c.Regions[0].Compare(t, "", 0, b)
		assert.Less(t, b.IoU(fixture.Cases[i^1].Regions[0].Box), float32(0.99), "the box does not depend on the text")
	}
}

func TestASliverStillHasCells(t *testing.T) {
	_, m := load(t)
	sliver, err := photo.FromImage(image.NewRGBA(image.Rect(0, 0, 3000, 1)))
	require.NoError(t, err)
	encoded := encode(t, m, sliver)
	assert.Len(t, encoded.cells, side)
	_, err = encoded.ground("")
	assert.NoError(t, err)
}
