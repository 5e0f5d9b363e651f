package engine

import (
	"fmt"

	"regioncap/cgo"
)

// Data binds a plan's inputs and outputs, by name, to slices of float32, int32 or uint8. Every input needs whole rows.
// An output fills its slice, and may be left out.
type Data map[string]any

// Job says what to run.
type Job struct {
	// Stage names the work in a profile.
	Stage string
	// Key is a comparable value that stands for all that Record depends on. Without one, the plan is not kept.
	Key any
	// Record builds the plan. It must not call the device.
	Record func(*Plan)
}

// Run runs a job's plan on data, and records the plan first unless it is at hand.
func (d *Device) Run(job Job, data Data) error {
	d.running.RLock()
	defer d.running.RUnlock()
	p, err := d.plan(job)
	if err != nil {
		return err
	}
	call, counts, err := p.call(data)
	if err != nil {
		return err
	}
	if profile := d.profile.Load(); profile != nil {
		call.Seconds = make([]float64, len(p.steps))
		defer profile.add(job.Stage, p, counts, call.Seconds)
	}
	return p.program.Run(call)
}

func (d *Device) plan(job Job) (p *Plan, err error) {
	if p, kept := d.plans.Get(job.Key); kept {
		return p, nil
	}
	err = d.use(func() (err error) {
		if p, _ = d.plans.Get(job.Key); p != nil { // another call has recorded it meanwhile
			return nil
		}
		p = newPlan(d)
		if job.Record(p); p.err != nil {
			return p.err
		}
		p.layOut()
		if p.program, err = d.backend.Compile(p.steps, len(p.buffers)); err == nil && job.Key != nil {
			d.plans.Add(job.Key, p)
		}
		return err
	})
	return p, err
}

// call binds data to the plan, and also returns the rows that each of its inputs and arrays then has.
func (p *Plan) call(data Data) (call cgo.Call, counts []int32, err error) {
	counts = make([]int32, p.counts)
	for _, b := range p.buffers {
		if b.array != nil {
			counts[b.count] = int32(b.array.rows.Load())
		}
	}
	call = cgo.Call{Inputs: []cgo.Transfer{{Host: cgo.Bytes(counts), Buffer: cgo.RowCounts}}, Turn: p.turn}
	for name, t := range p.inputs {
		values, known := p.known[name]
		if !known {
			values = data[name]
		}
		bytes, rows, err := t.fit(name, values)
		if err != nil {
			return call, nil, err
		}
		counts[t.Count] = int32(rows)
		call.Inputs = append(call.Inputs, cgo.Transfer{Host: bytes, Buffer: t.Buffer})
	}
	for name, values := range data {
		if _, isInput := p.inputs[name]; isInput {
			continue
		}
		t, isOutput := p.outputs[name]
		if !isOutput {
			return call, nil, fmt.Errorf("the plan has no input or output %q", name)
		}
		bytes, _, err := t.fit(name, values)
		if err != nil {
			return call, nil, err
		}
		call.Outputs = append(call.Outputs, cgo.Transfer{Host: bytes, Buffer: t.Buffer, Offset: t.Offset})
	}
	return call, counts, nil
}

// turn is a cgo.Call's. The program's workspace follows the plan's own part of the arena.
func (p *Plan) turn(start func(buffers []cgo.Address, workspace cgo.Address) error) error {
	d := p.device
	return d.use(func() error {
		if err := d.reserve(d.arena, aligned(p.scratch)+p.program.Workspace(), 0); err != nil {
			return err
		}
		addresses := make([]cgo.Address, len(p.buffers))
		for i, b := range p.buffers {
			switch {
			case b.array != nil:
				addresses[i] = b.array.memory.address
			case b.address != 0:
				addresses[i] = b.address
			default:
				addresses[i] = d.arena.address + cgo.Address(b.offset)
			}
		}
		return start(addresses, d.arena.address+cgo.Address(aligned(p.scratch)))
	})
}

// fit checks that a slice holds whole rows of t, and returns its memory and the number of rows.
func (t Tensor) fit(name string, values any) (bytes []byte, rows int, err error) {
	elements := cgo.Type(-1)
	switch values := values.(type) {
	case []float32:
		bytes, elements = cgo.Bytes(values), cgo.Float32
	case []int32:
		bytes, elements = cgo.Bytes(values), cgo.Int32
	case []uint8:
		bytes, elements = values, cgo.Uint8
	}
	rowBytes := int(t.Cols) * t.Type.Size()
	if elements != t.Type || len(bytes)%rowBytes != 0 || len(bytes)/rowBytes > int(t.Rows) {
		return nil, 0, fmt.Errorf("%q is %v, which does not fit %d bytes of %T", name, t, len(bytes), values)
	}
	return bytes, len(bytes) / rowBytes, nil
}

// rowsIn is the number of rows that t has in a run with the given counts.
func (t Tensor) rowsIn(counts []int32) int {
	if t.Count == 0 {
		return int(t.Rows)
	}
	return int(counts[t.Count])
}
