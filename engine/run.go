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
	return d.use(func() error {
		p, err := d.plan(job)
		if err != nil {
			return err
		}
		if err := d.reserve(d.arena, p.scratch, 0); err != nil {
			return err
		}
		addresses := p.bind()
		if err := p.upload(addresses, data); err != nil {
			return err
		}
		var seconds []float64
		if d.profile != nil {
			seconds = make([]float64, len(p.steps))
			defer d.profile.add(job.Stage, p, seconds)
		}
		if err := d.backend.Run(p.steps, addresses, seconds); err != nil {
			return err
		}
		return p.download(addresses, data)
	})
}

func (d *Device) plan(job Job) (*Plan, error) {
	if p, kept := d.plans.Get(job.Key); kept {
		return p, nil
	}
	p := newPlan(d)
	job.Record(p)
	if p.err != nil {
		return nil, p.err
	}
	p.layOut()
	if job.Key != nil {
		d.plans.Add(job.Key, p)
	}
	return p, nil
}

// bind finds where each buffer is now, and how many rows each array has.
func (p *Plan) bind() []cgo.Address {
	addresses := make([]cgo.Address, len(p.buffers))
	for i, b := range p.buffers {
		switch {
		case b.array != nil:
			addresses[i], p.counts[b.count] = b.array.memory.address, int32(b.array.rows)
		case b.address != 0:
			addresses[i] = b.address
		default:
			addresses[i] = p.device.arena.address + cgo.Address(b.offset)
		}
	}
	return addresses
}

func (p *Plan) upload(addresses []cgo.Address, data Data) error {
	for name, t := range p.inputs {
		bytes, rows, err := t.fit(name, data[name])
		if err != nil {
			return err
		}
		p.counts[t.Count] = int32(rows)
		if err := p.device.backend.Upload(addresses[t.Buffer], bytes); err != nil {
			return err
		}
	}
	return p.device.backend.Upload(addresses[cgo.RowCounts], cgo.Bytes(p.counts))
}

func (p *Plan) download(addresses []cgo.Address, data Data) error {
	for name, values := range data {
		if _, isInput := p.inputs[name]; isInput {
			continue
		}
		t, isOutput := p.outputs[name]
		if !isOutput {
			return fmt.Errorf("the plan has no input or output %q", name)
		}
		bytes, _, err := t.fit(name, values)
		if err != nil {
			return err
		}
		if err := p.device.backend.Download(bytes, addresses[t.Buffer]+cgo.Address(t.Offset)); err != nil {
			return err
		}
	}
	return nil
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

// rowsOf is the number of rows that t has in the current run.
func (p *Plan) rowsOf(t Tensor) int {
	if t.Count == 0 {
		return int(t.Rows)
	}
	return int(p.counts[t.Count])
}
