package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"regioncap/engine"
)

// report is one run's figures. Times are in milliseconds.
type report struct {
	photos                int
	ours, peers           []timing
	ourStart, scriptStart float64
	profile               profile
}

// markdown builds a page.
type markdown struct{ strings.Builder }

func (m *markdown) paragraph(format string, args ...any) { fmt.Fprintf(m, "\n"+format+"\n", args...) }

func (m *markdown) table(headings ...string) {
	fmt.Fprintf(m, "\n| %s |\n%s|\n", strings.Join(headings, " | "), strings.Repeat("|---", len(headings)))
}

func (m *markdown) row(format string, args ...any) { fmt.Fprintf(m, "| "+format+" |\n", args...) }

func (r report) write(to io.Writer) error {
	var m markdown
	m.paragraph("%d photos, captioned with 2 parts, on %d cores: %s.", r.photos, runtime.GOMAXPROCS(0), r.profile.device)
	m.table("", "ms a photo", "ms alone", "Peak MB")
	for _, t := range slices.Concat(r.ours, r.peers) {
		if t.Batch > 0 {
			t.Name += fmt.Sprintf(", batch of %d", t.Batch)
		}
		m.row("%s | %.0f | %.0f | %.0f", t.Name, t.PerPhoto, t.Latency, t.PeakBytes/1e6)
	}
	m.table("Times as fast", "As", "Throughput", "Latency")
	for _, ours := range r.ours {
		for _, peer := range r.peers {
			m.row("%s | %s | %.2f | %.2f", ours.Name, peer.Name, peer.PerPhoto/ours.PerPhoto, peer.Latency/ours.Latency)
		}
	}
	m.paragraph("Process start to first caption: %.0f ms, against %.0f for the transformers script: %.1f times sooner.",
		r.ourStart, r.scriptStart, r.scriptStart/r.ourStart)
	m.table("Peer", "ms a photo, by stage")
	for _, peer := range r.peers {
		var stages []string
		for _, stage := range slices.Sorted(maps.Keys(peer.Stages)) {
			stages = append(stages, fmt.Sprintf("%s %.0f", stage, peer.Stages[stage]))
		}
		m.row("%s | %s", peer.Name, strings.Join(stages, ", "))
	}
	r.profile.write(&m)
	_, err := io.WriteString(to, m.String())
	return err
}

func (p profile) write(m *markdown) {
	const leastShown = 0.002 // of the whole
	perPhoto := func(d time.Duration) float64 { return milliseconds(d) / float64(p.photos) }
	stages, outside := map[string]time.Duration{}, p.elapsed
	for _, e := range p.entries {
		stages[e.Stage] += e.Time
		outside -= e.Time
	}
	slices.SortFunc(p.entries, func(a, b engine.ProfileEntry) int {
		return cmp.Or(cmp.Compare(stages[b.Stage], stages[a.Stage]), cmp.Compare(b.Time, a.Time))
	})
	m.table("Stage", "Op", "ms a photo", "GOP/s", "Of the limit")
	for i, e := range p.entries {
		if i == 0 || e.Stage != p.entries[i-1].Stage {
			m.row("**%s** | | **%.1f** | | ", e.Stage, perPhoto(stages[e.Stage]))
		}
		rate := e.Operations / e.Time.Seconds()
		switch limit := p.limits.Products[e.Precision]; {
		case e.Time.Seconds() < leastShown*p.elapsed.Seconds():
		case rate > 0 && limit > 0:
			m.row("| %s, %s | %.1f | %.0f | %.0f%%", e.Op, e.Precision, perPhoto(e.Time), rate/1e9, 100*rate/limit)
		default:
			m.row("| %s | %.1f | | ", e.Op, perPhoto(e.Time))
		}
	}
	m.row("**outside the ops** | | **%.1f** | | ", perPhoto(outside))
	var limits []string
	for _, precision := range slices.Sorted(maps.Keys(p.limits.Products)) {
		limits = append(limits, fmt.Sprintf("%.0f GOP/s in %s", p.limits.Products[precision]/1e9, precision))
	}
	m.paragraph("Measured limits: %s; %.0f GB/s of memory.", strings.Join(limits, ", "), p.limits.Bandwidth/1e9)
}
