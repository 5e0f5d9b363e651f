package reltr

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/nn"
	"regioncap/internal/testkit"
)

func TestStagesMatchTheAuthorsCode(t *testing.T) {
	fixture, device := testkit.ReadNetwork(t, "reltr"), testkit.Device(t, engine.Float32)
	fixture.RequireVariety(t, "predicates")
	s, _ := fixture.Open(t, device)
	m, err := Load(device, s)
	require.NoError(t, err)
	for _, c := range fixture.Cases {
		prepared, err := m.Prepare(testkit.Photo(t, testkit.Path(c.FileName)))
		require.NoError(t, err)
		c.Run(t, device, func(p *engine.Plan) {
			n, pixels := m.network, nn.Pixels(p, "pixels", prepared.Width, prepared.Height, nn.ImageNet)
			ends, predicates := n.Forward(p, pixels)
			p.Output("encoder", n.Encode(p, n.Cells(p, pixels)).Values)
			p.Output("predicates", predicates)
			for i, role := range roles {
				p.Output(role, n.Ends[i].Classes.Forward(p, ends[i], engine.Then{}))
			}
		}, engine.Data{"pixels": prepared.Pix}, "encoder", "sub", "obj", "predicates")

		relations, err := m.Relate(prepared)
		require.NoError(t, err)
		require.NotEmpty(t, c.Relations)
		require.Len(t, relations, len(c.Relations))
		for i, r := range relations {
			want := c.Relations[i]
			want.Subject.Compare(t, r.Subject.Label, r.Subject.Score, r.Subject.Box)
			want.Object.Compare(t, r.Object.Label, r.Object.Score, r.Object.Box)
			assert.Equal(t, want.Predicate, r.Predicate)
			assert.InDelta(t, want.Score, r.Score, testkit.Tolerance)
		}
	}
}
