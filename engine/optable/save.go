package optable

import (
	"encoding/json"
	"io"

	"github.com/nlpodyssey/safetensors"

	"regioncap/cgo"
)

var savedTypes = map[cgo.Type]safetensors.DType{
	cgo.Float32: safetensors.F32, cgo.BFloat16: safetensors.BF16, cgo.Float16: safetensors.F16,
	cgo.Uint8: safetensors.U8, cgo.Int32: safetensors.I32,
}

// Save writes the op's tensors as the rung left them, in the safetensors format, so that another library can be given
// the same work. A packed weight is left out. The metadata's "op" is the op's struct from package cgo, as JSON.
// Like Time, it must be called before Run goes on.
func (r Result) Save(to io.Writer) error {
	tensors := map[string]safetensors.TensorView{}
	for _, o := range r.trial.operands {
		dense := make([]byte, 0, len(o.after))
		for row := range o.rows {
			dense = append(dense, o.bytesOf(o.after, row)...)
		}
		var err error
		if tensors[o.name], err = safetensors.NewTensorView(savedTypes[o.elements], []uint64{uint64(o.rows), uint64(o.cols)}, dense); err != nil {
			return err
		}
	}
	op, err := json.Marshal(r.trial.op())
	if err != nil {
		return err
	}
	return safetensors.SerializeToWriter(tensors, map[string]string{"op": string(op)}, to)
}
