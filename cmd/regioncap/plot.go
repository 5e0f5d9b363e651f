package main

import (
	_ "embed" // for the plot
	"html/template"
	"io"
	"math"
	"slices"

	"regioncap/engine"
)

//go:embed plot.svg.tmpl
var plotTemplate string

// plotTimings draws a bar for each time, on a logarithmic axis.
func plotTimings(to io.Writer, title string, records []timingRecord) error {
	const rowHeight, axisWidth = 20, 420
	records = slices.DeleteFunc(slices.Clone(records), func(r timingRecord) bool { return r.Timing == nil })
	first, last := -6.0, -3.0 // powers of ten
	for _, r := range records {
		first, last = min(first, math.Floor(math.Log10(r.Seconds))), max(last, math.Ceil(math.Log10(r.Seconds)))
	}
	var ticks []float64
	for power := first; power <= last; power++ {
		ticks = append(ticks, math.Pow(10, power))
	}
	return template.Must(template.New("plot").Funcs(template.FuncMap{
		"x":       func(seconds float64) int { return int(axisWidth * (math.Log10(seconds) - first) / (last - first)) },
		"y":       func(row, margin int) int { return row*rowHeight + margin },
		"seconds": func(value float64) string { return withPrefix(value, "s") },
		"percent": func(share float64) float64 { return math.Round(100 * share) },
	}).Parse(plotTemplate)).Execute(to, map[string]any{"Title": title, "Records": records, "Ticks": ticks, "Tuned": engine.Tuned})
}
