package engine_test

import (
	"flag"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"regioncap/engine"
	"regioncap/internal/testkit"
)

// Tensors of many sizes and lifetimes share the arena. If two that are alive ever overlapped, some result would be wrong.
func TestAnyPlanKeepsItsLiveTensorsApart(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	device := testkit.Device(t, engine.Float32)
	rapid.Check(t, func(t *rapid.T) {
		data, want := engine.Data{}, map[string][]float32{}
		record := func(p *engine.Plan) {
			var tensors []engine.Tensor
			var values [][]float32
			for step := range rapid.IntRange(1, 40).Draw(t, "steps") {
				name := strconv.Itoa(step)
				if step == 0 || rapid.IntRange(0, 3).Draw(t, "kind") == 0 {
					input := make([]float32, rapid.IntRange(1, 600).Draw(t, "rows"))
					for i := range input {
						input[i] = float32(1000*step + i)
					}
					data["in "+name] = input
					tensors, values = append(tensors, p.Floats("in "+name, len(input), 1)), append(values, input)
				} else {
					a, b := rapid.IntRange(0, step-1).Draw(t, "a"), rapid.IntRange(0, step-1).Draw(t, "b")
					sum := slices.Clone(values[a])
					for i := range sum {
						sum[i] += values[b][i%len(values[b])]
					}
					tensors, values = append(tensors, p.Add(tensors[a], tensors[b])), append(values, sum)
				}
				if rapid.IntRange(0, 2).Draw(t, "output") == 0 {
					p.Output(name, tensors[step])
					data[name], want[name] = make([]float32, len(values[step])), values[step]
				}
			}
		}
		require.NoError(t, device.Run(engine.Job{Record: record}, data))
		for name, values := range want {
			require.Equal(t, values, data[name], name)
		}
	})
}
