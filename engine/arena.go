package engine

import (
	"cmp"
	"slices"

	"regioncap/cgo"
)

// alignment suits any vector load, and keeps two buffers off one cache line.
const alignment = 256

func aligned(size int) int { return (size + alignment - 1) / alignment * alignment }

// layOut places the plan's buffers in the arena. Each takes the lowest gap among those in use at its first step, so a
// deep network keeps reusing the same few cache-warm places.
func (p *Plan) layOut() {
	for _, t := range p.outputs {
		p.buffers[t.Buffer].last = len(p.steps)
	}
	p.buffers[cgo.RowCounts] = buffer{size: p.counts * cgo.Int32.Size(), last: len(p.steps)}

	var waiting, placed []*buffer // placed is in order of offset
	for i := range p.buffers {
		if p.buffers[i].size > 0 {
			waiting = append(waiting, &p.buffers[i])
		}
	}
	slices.SortStableFunc(waiting, func(a, b *buffer) int { return cmp.Compare(a.first, b.first) })
	for _, b := range waiting {
		placed = slices.DeleteFunc(placed, func(other *buffer) bool { return other.last < b.first })
		at := 0
		for ; at < len(placed) && b.offset+b.size > placed[at].offset; at++ {
			b.offset = aligned(placed[at].offset + placed[at].size)
		}
		placed = slices.Insert(placed, at, b)
		p.scratch = max(p.scratch, b.offset+b.size)
	}
}
