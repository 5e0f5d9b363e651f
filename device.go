package regioncap

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"regioncap/engine"
	"regioncap/engine/optable"
)

// trialCases reach each of the GPU's kernels and libraries that captions depend on.
var trialCases = []optable.Case{
	{Op: "linear", Shape: "rows=33,inputs=64,outputs=72,bias,activation=gelu_tanh"},
	{Op: "linear", Shape: "rows=17,inputs=72,outputs=64,bias,residual"},
	{Op: "linear", Shape: "rows=1,inputs=64,outputs=64,activation=silu,gate"},
	{Op: "linear", Shape: "rows=9,inputs=64,outputs=4,bias,full"},
	{Op: "dot", Shape: "rows=5,depth=64,cols=36"},
	{Op: "norm", Shape: "rows=5,cols=768,kind=layer,gain,bias"},
	{Op: "attention", Shape: "queries=130,keys=130,size=64"},
	{Op: "attention", Shape: "queries=20,keys=20,group=3,size=64,listed,causal"},
	{Op: "attention", Shape: "sequences=2,queries=1,keys=100,group=3,size=64,shared=80,causal"},
	{Op: "rotary", Shape: "rows=5,heads=3,size=64,full"},
	{Op: "gather", Shape: "table=40,rows=7,cols=64,stored=bfloat16"},
	{Op: "scatter", Shape: "table=40,rows=7,cols=64"},
	{Op: "elementwise", Shape: "rows=12,cols=64,period=4,full"},
	{Op: "top_k", Shape: "rows=2,cols=9000,k=4,softmax,asked"},
	{Op: "resize", Shape: "width=40,height=30,to_width=32,to_height=32,filter=lanczos"},
	{Op: "patches", Shape: "width=32,height=32,size=16"},
	{Op: "nms", Shape: "boxes=100,classes=3"},
	{Op: "roi_align", Shape: "boxes=2,channels=64,height=8,width=8,bins=2,aligned"},
}

func openDevice(options Options) (*engine.Device, error) {
	device, err := engine.Open(options.Device, options.Threads, options.Precision)
	if err == nil && device.IsGPU() && engine.IsAuto(options.Device) {
		device, err = keepIfRight(device, options)
	}
	if err != nil {
		return nil, err
	}
	for _, op := range slices.Sorted(maps.Keys(options.Kernels)) {
		if err := device.Choose(op, options.Kernels[op]); err != nil {
			return nil, errors.Join(err, device.Close())
		}
	}
	return device, nil
}

// keepIfRight returns a GPU that agrees with the reference, and otherwise the CPU in its place.
func keepIfRight(gpu *engine.Device, options Options) (*engine.Device, error) {
	for _, c := range trialCases {
		if err := optable.Check(gpu, []optable.Case{c}, engine.Tuned); err != nil {
			reason := fmt.Errorf("%s failed a comparison with the reference: %w", gpu.Name(), err)
			return engine.FallBack(errors.Join(reason, gpu.Close()), options.Threads, options.Precision)
		}
	}
	return gpu, nil
}

// Device describes the hardware and the precision in use, as in "cpu (avx2), int8".
func (e *Engine) Device() string { return fmt.Sprintf("%s, %s", e.device.Name(), e.device.Precision()) }

// Fallback says why the device "auto" became the CPU in a build that has CUDA, and is otherwise nil.
func (e *Engine) Fallback() error { return e.device.Fallback() }

// Concurrency is how many concurrent calls keep the Engine busy: one batch at work, and the next getting ready.
func (e *Engine) Concurrency() int {
	_, captions := e.device.Batch()
	return 2 * captions
}
