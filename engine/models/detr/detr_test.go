package detr

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/nn"
	"regioncap/internal/seeded"
	"regioncap/internal/testkit"
)

func TestStagesMatchTransformers(t *testing.T) {
	testkit.ReadNetwork(t, "detr").RequireVariety(t, "classes")
	for _, name := range []string{"detr", "detr-dilated", "detr-real"} {
		t.Run(name, func(t *testing.T) {
			fixture, device := testkit.ReadNetwork(t, name), testkit.Device(t, engine.Float32)
			m, err := Load(device, fixture.Folder(t, Files...))
			require.NoError(t, err)
			for _, c := range fixture.Cases {
				prepared, err := m.Prepare(testkit.Photo(t, testkit.Path(c.FileName)))
				require.NoError(t, err)
				c.Run(t, device, func(p *engine.Plan) {
					n, pixels := m.network, nn.Pixels(p, "pixels", prepared.Width, prepared.Height, nn.ImageNet)
					classes, _ := n.Forward(p, pixels)
					p.Output("backbone", n.Backbone.Forward(p, pixels).Tensor)
					p.Output("encoder", n.Encode(p, n.Cells(p, pixels)).Values)
					p.Output("classes", classes)
				}, engine.Data{"pixels": prepared.Pix}, "backbone", "encoder", "classes")
				regions, err := m.Find(prepared)
				require.NoError(t, err)
				for i, want := range c.Regions {
					want.Compare(t, regions[i].Label, regions[i].Score, regions[i].Box)
				}
			}
		})
	}
}

func TestAWrongTensorIsNamed(t *testing.T) {
	const missing, misshapen = "model.decoder.layers.0.fc2.bias", "model.backbone.conv_encoder.model.layer2.0.conv2.weight"
	for name, change := range map[string]func(map[string]seeded.Tensor){
		missing: func(tensors map[string]seeded.Tensor) { delete(tensors, missing) },
		misshapen: func(tensors map[string]seeded.Tensor) {
			tensors[misshapen] = seeded.Tensor{Shape: []uint64{8, 5, 3, 3}}
		},
	} {
		fixture := testkit.ReadNetwork(t, "detr")
		change(fixture.Tensors)
		_, err := Load(testkit.Device(t, engine.Float32), fixture.Folder(t))
		assert.ErrorContains(t, err, name)
	}
}
