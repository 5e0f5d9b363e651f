package engine_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/internal/testkit"
)

func TestAPlansFirstMistakeIsReturned(t *testing.T) {
	device := testkit.Device(t, engine.Float32)
	for message, record := range map[string]func(p *engine.Plan, x engine.Tensor){
		"dot: float32[2, 4] does not fit float32[2, 3]": func(p *engine.Plan, x engine.Tensor) { p.Dot(x, p.Floats("y", 2, 3)) },
		"has no 3 columns from 2":                       func(p *engine.Plan, x engine.Tensor) { p.IoU(p.Columns(x, 2, 3), x) },
		"has no 1 rows from 2":                          func(p *engine.Plan, x engine.Tensor) { p.Rows(x, 2, 1) },
		"cannot have rows of 3":                         func(p *engine.Plan, x engine.Tensor) { p.Reshape(x, 3) },
		"no tensor can be [0, 4]":                       func(p *engine.Plan, _ engine.Tensor) { p.Floats("y", 0, 4) },
		"a weight was not loaded":                       func(p *engine.Plan, x engine.Tensor) { p.Linear(x, engine.Matrix(4, 4), nil, engine.Then{}) },
		"has no heads of 3":                             func(p *engine.Plan, x engine.Tensor) { p.Attention(x, x, x, 3, engine.Mask{}) },
		"is not RGB":                                    func(p *engine.Plan, x engine.Tensor) { p.Resize(x, 1, 1, engine.Bicubic) },
		"which the host cannot take":                    func(p *engine.Plan, x engine.Tensor) { p.Output("y", p.Columns(x, 0, 2)) },
		"step 1 of a plan: gather":                      func(p *engine.Plan, x engine.Tensor) { p.Gather(p.Add(x, x), x) },
		"roi_align: the sides":                          func(p *engine.Plan, x engine.Tensor) { p.RoIAlign(x, x, engine.Tensor{}, engine.Pooling{}) },
	} {
		err := device.Run(engine.Job{Record: func(p *engine.Plan) { record(p, p.Floats("x", 2, 4)) }}, nil)
		assert.ErrorContains(t, err, message)
	}
}

func TestAKeptPlanSurvivesDataThatDoesNotFit(t *testing.T) {
	device := testkit.Device(t, engine.Float32)
	recorded := 0
	job := engine.Job{Key: "gather", Record: func(p *engine.Plan) {
		recorded++
		p.Output("out", p.Gather(p.Floats("table", 3, 2), p.Ints("rows", 2, 1)))
	}}
	table, out := []float32{1, 2, 3, 4}, make([]float32, 2)
	for _, c := range []struct {
		data    engine.Data
		message string
	}{
		{engine.Data{"table": table}, `"rows" is int32[2, 1]`},
		{engine.Data{"table": table[:3], "rows": []int32{0}}, `"table" is float32[3, 2]`},
		{engine.Data{"table": table, "rows": []float32{0}}, "of []float32"},
		{engine.Data{"table": table, "rows": []int32{0, 0, 0}}, "does not fit 12 bytes"},
		{engine.Data{"table": table, "rows": []int32{0}, "result": out}, `no input or output "result"`},
		{engine.Data{"table": table, "rows": []int32{2}}, "out of range"}, // within the plan's room, but not this run's
		{engine.Data{"table": table, "rows": []int32{-1}}, "out of range"},
	} {
		assert.ErrorContains(t, device.Run(job, c.data), c.message)
	}
	require.NoError(t, device.Run(job, engine.Data{"table": table, "rows": []int32{1}, "out": out}))
	assert.Equal(t, []float32{3, 4}, out)
	assert.Equal(t, 1, recorded)
}

func TestADeviceServesGoroutinesUntilItIsClosed(t *testing.T) {
	device := testkit.Device(t, engine.Auto)
	array := device.NewArray(4)
	var started, callers sync.WaitGroup
	for caller := range 8 {
		started.Add(1)
		callers.Go(func() {
			share := float32(caller+1) / 8
			ready := sync.OnceFunc(started.Done)
			defer ready()
			for {
				overlaps, err := device.IoU([]box.Box{{X2: 1, Y2: 1}}, []box.Box{{X2: share, Y2: 1}})
				if err != nil {
					assert.ErrorIs(t, err, engine.ErrClosed)
					return
				}
				assert.Equal(t, []float32{share}, overlaps)
				ready()
			}
		})
	}
	started.Wait()
	require.NoError(t, device.Close())
	callers.Wait()

	assert.ErrorIs(t, array.Resize(1), engine.ErrClosed)
	assert.ErrorIs(t, device.Load(nil, "", engine.Constant(1, []float32{1})), engine.ErrClosed)
	assert.ErrorIs(t, device.Choose("nms", engine.Tuned), engine.ErrClosed)
	_, err := device.OpenCheckpoint(testkit.Path("testdata", "tiny-owlvit"))
	assert.ErrorIs(t, err, engine.ErrClosed)
	assert.NoError(t, device.Close())
}
