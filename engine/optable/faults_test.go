package optable

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/cgo"
	"regioncap/engine"
	"regioncap/internal/testkit"
)

// plant checks a case with an op that is not quite the one asked for, as a faulty kernel would compute.
func plant[O cgo.Op](t *testing.T, precision engine.Precision, shape string, fault func(op *O)) error {
	t.Helper()
	trial, err := newTrial(testkit.Device(t, precision), Case{cgo.Name[O](), shape})
	require.NoError(t, err)
	right := trial.op
	setOp(trial, func() O {
		op := right().(O)
		fault(&op)
		return op
	})
	_, err = trial.check()
	return err
}

func TestPlantedFaultsAreCaught(t *testing.T) {
	for message, err := range map[string]error{
		"stray write in or around out": plant(t, engine.Float32, "rows=5,cols=9,view", func(op *cgo.Norm) { op.Out.Offset += 4 }),
		"stray write in or around a":   plant(t, engine.Float32, "rows=5,cols=9", func(op *cgo.Elementwise) { op.Out = op.A }),
		"out[4, 0] is NaN":             plant(t, engine.Float32, "rows=5,cols=9", func(op *cgo.IoU) { op.A.Rows-- }),
		"out[0, 0] is NaN":             plant(t, engine.Float32, "rows=5,cols=9,depth=7,view", func(op *cgo.Dot) { op.A.Cols++; op.B.Cols++ }),
		"kept[0, 1] is -1":             plant(t, engine.Float32, "boxes=2,layout=halves", func(op *cgo.NMS) { op.Threshold -= 0x1p-25 }),
	} {
		assert.ErrorContains(t, err, message)
	}
	assert.Error(t, plant(t, engine.Float32, "activation=gelu", func(op *cgo.Linear) { op.Activation = cgo.GELUTanh }))
	assert.Error(t, plant(t, engine.Auto, "rows=9,bias", func(op *cgo.Linear) { op.Bias = cgo.Tensor{} }))
	assert.Error(t, plant(t, engine.Auto, "queries=20,keys=100,causal", func(op *cgo.Attention) { op.Causal = false }))
	assert.Error(t, plant(t, engine.Auto, "boxes=3,aligned", func(op *cgo.RoIAlign) { op.Aligned = false }))
}
