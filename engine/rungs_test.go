package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"regioncap/engine"
)

func TestEveryRungOfRoIAlignReturnsARampAsItIs(t *testing.T) {
	device, err := engine.OpenCPU(2, engine.Float32)
	require.NoError(t, err)
	defer device.Close()
	rungs, err := device.Rungs("roi_align")
	require.NoError(t, err)
	require.Equal(t, []string{engine.Tuned, "plain"}, rungs)

	ramp := []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	pool := engine.Pooling{Height: 4, Width: 4, OutHeight: 4, OutWidth: 4, Scale: 1, Aligned: true}
	for _, rung := range rungs {
		require.NoError(t, device.Choose("roi_align", rung))
		out := make([]float32, len(ramp))
		require.NoError(t, device.Run(engine.Job{Record: func(p *engine.Plan) {
			p.Output("out", p.RoIAlign(p.Floats("map", 16, 1), p.Floats("boxes", 1, 4), engine.Tensor{}, pool))
		}}, engine.Data{"map": ramp, "boxes": []float32{0, 0, 4, 4}, "out": out}))
		require.Equal(t, ramp, out, rung)
	}
	require.ErrorContains(t, device.Choose("roi_align", "fast"), "use tuned, plain")
	require.ErrorContains(t, device.Choose("pool", "plain"), `unknown op "pool"`)
}
