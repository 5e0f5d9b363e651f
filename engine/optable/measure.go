package optable

import (
	"fmt"
	"math"
	"time"

	"regioncap/cgo"
	"regioncap/engine"
)

// Limits are the most that a device was measured to do.
type Limits struct {
	// Bandwidth is the bytes read and written in a second, by an addition in place over far more than any cache holds.
	Bandwidth float64 `json:"bytes_per_second"`
	// Products is the operations in a second of a large matrix product, by the name of its precision, as in
	// engine.ProfileEntry. A multiply-add is two.
	Products map[string]float64 `json:"operations_per_second"`
}

// MeasureLimits takes about a second, and measures each precision that the device's networks would use.
func MeasureLimits(device *engine.Device) (Limits, error) {
	bandwidth, err := measureBandwidth(device)
	if err != nil {
		return Limits{}, err
	}
	limits := Limits{bandwidth, map[string]float64{}}
	for _, c := range []Case{
		{"linear", "rows=%d,inputs=%[1]d,outputs=%[1]d"},
		{"linear", "rows=%d,inputs=%[1]d,outputs=%[1]d,delicate"},
		{"dot", "rows=%d,depth=%[1]d,cols=%[1]d"},
	} {
		for _, side := range []int{1024, 4096} {
			t, err := newTrial(device, Case{c.Op, fmt.Sprintf(c.Shape, side)})
			if err != nil {
				return Limits{}, err
			}
			seconds, err := t.time()
			if err != nil {
				return Limits{}, err
			}
			limits.Products[t.precision.String()] = max(limits.Products[t.precision.String()], t.operations/seconds)
			if keptBusy := seconds > 1e-3; keptBusy {
				break
			}
		}
	}
	return limits, nil
}

func measureBandwidth(device *engine.Device) (float64, error) {
	const rows, cols = 1 << 14, 1 << 12
	t := &trial{device: device}
	sums := t.input("sums", cgo.Float32, rows, cols, nil)
	ones := t.input("ones", cgo.Float32, 1, cols, each(func() float64 { return 1 }))
	sums.layOut(false)
	ones.layOut(false)
	ones.generate()
	setOp(t, func() cgo.Elementwise { return cgo.Elementwise{A: sums.tensor, B: ones.tensor, Out: sums.tensor} })
	seconds, err := t.time()
	return 2 * t.bytes() / seconds, err
}

// Timing is a kernel's speed on one case.
type Timing struct {
	Seconds float64 `json:"seconds"`
	// Bandwidth counts each byte that the op must read or write once, and Operations those of its matrix products.
	Bandwidth  float64 `json:"bytes_per_second"`
	Operations float64 `json:"operations_per_second,omitempty"`
	// Share is the greater of the two, over its limit. Tensors that stay in a cache can take it past 1.
	Share float64 `json:"share_of_limit"`
}

// Time times the result's rung on its case. It must be called before Run goes on to the next result.
func (r Result) Time(limits Limits) (Timing, error) {
	seconds, err := r.trial.time()
	if err != nil {
		return Timing{}, err
	}
	timing := Timing{Seconds: seconds, Bandwidth: r.trial.bytes() / seconds, Operations: r.trial.operations / seconds}
	timing.Share = timing.Bandwidth / limits.Bandwidth
	if timing.Operations > 0 {
		timing.Share = max(timing.Share, timing.Operations/limits.Products[r.trial.precision.String()])
	}
	return timing, nil
}

func (t *trial) bytes() float64 {
	bytes := -t.untouched
	for _, o := range t.operands {
		size := o.rows * o.cols * o.elements.Size()
		if bytes += size; o.fill != nil && o.expect != nil {
			bytes += size
		}
	}
	if t.weight != nil {
		bytes += t.weight.rows * t.weight.cols * t.precision.Size()
	}
	return float64(bytes)
}

// time returns the seconds that one more step adds to a plan. So it leaves out the uploads and the call itself, and
// covers whatever a back end does with a whole plan, such as replaying it as a graph.
func (t *trial) time() (float64, error) {
	const (
		longEnough = 20 * time.Millisecond
		mostSteps  = 4096
	)
	overhead, err := t.quickest(0, 5)
	if err != nil {
		return 0, err
	}
	for steps := 1; ; steps *= 4 {
		took, err := t.quickest(steps, 3)
		if took > max(longEnough, 3*overhead) || steps == mostSteps || err != nil {
			if err == nil && took < patience {
				took, err = t.quickest(steps, 8)
			}
			return max(took-overhead, time.Nanosecond).Seconds() / float64(steps), err
		}
	}
}

// patience ends the repeats of a slow kernel early.
const patience = 500 * time.Millisecond

// quickest is the least time of several runs of a plan. The first also records it, and a GPU captures the second.
func (t *trial) quickest(steps, runs int) (time.Duration, error) {
	job, data := t.job(steps)
	best, began := time.Duration(math.MaxInt64), time.Now()
	for run := 0; run < runs && (run < 2 || time.Since(began) < patience); run++ {
		start := time.Now()
		if err := t.device.Run(job, data); err != nil {
			return 0, err
		}
		best = min(best, time.Since(start))
	}
	return best, nil
}
