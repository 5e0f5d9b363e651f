package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/nlpodyssey/safetensors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/cgo"
	"regioncap/engine"
	"regioncap/internal/testkit"
)

// weightsFile holds net.0.weight, of [2, 3], and net.0.steps, of [2] integers.
func weightsFile(t *testing.T) []byte {
	t.Helper()
	weight, err := safetensors.NewTensorView(safetensors.F32, []uint64{2, 3}, cgo.Bytes([]float32{1, 2, 3, 4, 5, 6}))
	require.NoError(t, err)
	steps, err := safetensors.NewTensorView(safetensors.I32, []uint64{2}, cgo.Bytes([]int32{1, 2}))
	require.NoError(t, err)
	file, err := safetensors.Serialize(map[string]safetensors.TensorView{"net.0.weight": weight, "net.0.steps": steps}, nil)
	require.NoError(t, err)
	return file
}

func openCheckpoint(t *testing.T, device *engine.Device, file []byte) (*engine.Checkpoint, error) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, engine.WeightsFile), file, 0o600))
	return device.OpenCheckpoint(dir)
}

func TestLoadBindsTensorsByNameAndShape(t *testing.T) {
	type layer struct {
		Weight *engine.Weight `tensor:"weight"`
		Bias   *engine.Weight `tensor:"bias"`
		Steps  *engine.Weight `tensor:"steps"`
	}
	device := testkit.Device(t, engine.Float32)
	checkpoint, err := openCheckpoint(t, device, weightsFile(t))
	require.NoError(t, err)
	for message, l := range map[string]layer{
		`has no tensor net\.0\.bias`:                          {Bias: engine.Vector(2)},
		`net\.0\.weight .* has shape \[2 3\], but .* \[3 2\]`: {Weight: engine.Matrix(2, 3)},
		`net\.0\.steps .* is I32`:                             {Steps: engine.Vector(2)},
	} {
		assert.Regexp(t, message, device.Load(checkpoint, "net", []layer{l}))
	}

	weight, y := engine.Matrix(3, 2), make([]float32, 2)
	require.NoError(t, device.Load(checkpoint, "net", []layer{{Weight: weight}}))
	require.NoError(t, device.Run(engine.Job{Record: func(p *engine.Plan) {
		p.Output("y", p.Linear(p.Floats("x", 1, 3), weight, nil, engine.Then{}))
	}}, engine.Data{"x": []float32{1, 10, 100}, "y": y}))
	assert.Equal(t, []float32{321, 654}, y)
}

func TestABrokenWeightsFileIsNamed(t *testing.T) {
	device, whole := testkit.Device(t, engine.Float32), weightsFile(t)
	broken := [][]byte{
		[]byte("<!DOCTYPE html><html><body>Sign in</body></html>"),
		[]byte("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"),
	}
	for size := 0; size < len(whole); size += 7 {
		broken = append(broken, whole[:size])
	}
	for _, file := range append(broken, whole[:len(whole)-1]) {
		_, err := openCheckpoint(t, device, file)
		assert.ErrorContains(t, err, engine.WeightsFile+" is not a whole safetensors file", "%q", file)
	}
}
