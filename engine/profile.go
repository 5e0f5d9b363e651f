package engine

import (
	"slices"
	"sync"
	"time"
)

// cost is the arithmetic of one step, as far as shapes tell it.
type cost struct {
	op         string
	precision  string // of the products, if it has any
	rows       Tensor
	operations int // for each of those rows; a multiply-add is two
}

type profile struct {
	mu      sync.Mutex
	entries []ProfileEntry
}

// ProfileEntry sums up one kind of op in one stage.
type ProfileEntry struct {
	Stage, Op string
	// Precision and Operations describe matrix products whose size the plan knows.
	Precision  string
	Operations float64
	Time       time.Duration
}

// StartProfile times every op from now on.
func (d *Device) StartProfile() { d.profile.Store(&profile{}) }

// StopProfile returns the times since StartProfile.
func (d *Device) StopProfile() []ProfileEntry {
	profile := d.profile.Swap(nil)
	if profile == nil {
		return nil
	}
	profile.mu.Lock()
	defer profile.mu.Unlock()
	return slices.Clone(profile.entries)
}

func (profile *profile) add(stage string, p *Plan, counts []int32, seconds []float64) {
	profile.mu.Lock()
	defer profile.mu.Unlock()
	for step, c := range p.costs {
		i := slices.IndexFunc(profile.entries, func(e ProfileEntry) bool {
			return e.Stage == stage && e.Op == c.op && e.Precision == c.precision
		})
		if i < 0 {
			i = len(profile.entries)
			profile.entries = append(profile.entries, ProfileEntry{Stage: stage, Op: c.op, Precision: c.precision})
		}
		profile.entries[i].Time += time.Duration(seconds[step] * float64(time.Second))
		profile.entries[i].Operations += float64(c.rows.rowsIn(counts) * c.operations)
	}
}
