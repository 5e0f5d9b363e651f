package vinvl

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/nn"
	"regioncap/internal/testkit"
)

// In vinvl-unsure too few regions pass the threshold, so it has to fall.
func TestStagesMatchTheAuthorsCode(t *testing.T) {
	testkit.ReadNetwork(t, "vinvl").RequireVariety(t, "features")
	for _, name := range []string{"vinvl", "vinvl-unsure"} {
		fixture, device := testkit.ReadNetwork(t, name), testkit.Device(t, engine.Float32)
		s, dir := fixture.Open(t, device)
		m, err := Load(device, s, dir)
		require.NoError(t, err)
		for _, c := range fixture.Cases {
			prepared, err := m.Prepare(testkit.Photo(t, testkit.Path(c.FileName)))
			require.NoError(t, err)
			c.Run(t, device, func(p *engine.Plan) {
				p.Output("backbone", m.network.Backbone.Forward(p, nn.Pixels(p, "pixels", prepared.Width, prepared.Height, pixelLevels)).Tensor)
			}, engine.Data{"pixels": prepared.Pix}, "backbone")
			c.Run(t, device, m.job(prepared).Record, engine.Data{"pixels": prepared.Pix}, "boxes", "features", "chances")

			regions, err := m.Find(prepared)
			require.NoError(t, err)
			require.Equal(t, len(c.Regions), len(regions))
			var features, chances []float32
			for i, r := range regions {
				c.Regions[i].Compare(t, r.Label, r.Score, r.Box)
				attributes := []string{}
				for _, a := range r.Attributes {
					attributes, chances = append(attributes, a.Label), append(chances, a.Score)
				}
				assert.Equal(t, c.Regions[i].Attributes, attributes)
				features = append(features, r.Features...)
			}
			c.Compare(t, "region features", features)
			c.Compare(t, "attributes", chances)
		}
	}
}

const twoAndOne = `{"label_to_idx": {"dog": 2, "cat": "1"}, "attribute_to_idx": {"red": 1}}`

func TestALabelMapMustFitTheNetwork(t *testing.T) {
	names, err := parseLabelMap([]byte("\ufeff"+twoAndOne+"\r\n"), 3, 2)
	require.NoError(t, err)
	assert.Equal(t, labelMap{[]string{"", "cat", "dog"}, []string{"", "red"}}, names)

	_, err = parseLabelMap([]byte(twoAndOne), 2, 2)
	assert.ErrorContains(t, err, `gives "dog" the number 2`)
	_, err = parseLabelMap([]byte(twoAndOne), 3, 3)
	assert.ErrorContains(t, err, "attribute_to_idx has no name for number 2")
}

func FuzzParseLabelMap(f *testing.F) {
	f.Add([]byte(twoAndOne))
	f.Fuzz(func(t *testing.T, data []byte) {
		if names, err := parseLabelMap(data, 3, 2); err == nil {
			assert.NotContains(t, append(names.classes[1:], names.attributes[1]), "")
		}
	})
}
