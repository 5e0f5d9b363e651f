package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"regioncap/engine"
	"regioncap/engine/optable"
)

type benchKernelsCommand struct {
	kernelFlags
	Tensors string `group:"Output" type:"existingdir" placeholder:"DIR" help:"Save each case's inputs and results here, to give another library the same work."`
}

func (*benchKernelsCommand) Help() string {
	return `Each line has a kernel's own time, its relative error, its rate, and that rate's share of the limit measured on this device. Examples:

	regioncap bench kernels --rung tuned --output kernels.svg
	regioncap bench kernels --op attention --shape queries=577,keys=577,heads=12,size=64`
}

type timingRecord struct {
	optable.Case
	Rung            string           `json:"rung"`
	Device          string           `json:"device"`
	Precision       engine.Precision `json:"precision"`
	*optable.Timing                  // nil if the rung declined or failed
	RelativeError   float64          `json:"relative_error"`
	Declined        bool             `json:"declined,omitempty"`
	Fault           string           `json:"fault,omitempty"`
	Tensors         string           `json:"tensors,omitempty"`
}

const timingColumns = "%-12s %-8s %10s %8s %14s %6s  %s"

func (r timingRecord) String() string {
	switch {
	case r.Declined:
		return fmt.Sprintf(timingColumns, r.Op, r.Rung, "declined", "", "", "", r.Shape)
	case r.Timing == nil:
		return fmt.Sprintf(timingColumns, r.Op, r.Rung, "FAILED", "", "", "", r.Shape+": "+r.Fault)
	}
	return fmt.Sprintf(timingColumns, r.Op, r.Rung, r.Time(), fmt.Sprintf("%.1e", r.RelativeError), r.Rate(),
		fmt.Sprintf("%.0f%%", 100*r.Share), r.Shape)
}

func (r timingRecord) Time() string { return withPrefix(r.Seconds, "s") }

func (r timingRecord) Rate() string {
	if r.Operations > 0 {
		return withPrefix(r.Operations, "FLOP/s")
	}
	return withPrefix(r.Bandwidth, "B/s")
}

// withPrefix gives three digits, as in "1.25 ms".
func withPrefix(value float64, unit string) string {
	prefixes := []string{"n", "µ", "m", "", "k", "M", "G", "T", "P"}
	for value *= 1e9; value >= 999.5 && len(prefixes) > 1; value /= 1000 {
		prefixes = prefixes[1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.3g", value), ".") + " " + prefixes[0] + unit
}

func (cmd *benchKernelsCommand) Run(ctx context.Context, c console) (err error) {
	if err := cmd.checkOutput(".jsonl", ".txt", ".svg"); err != nil {
		return err
	}
	device, err := engine.Open(cmd.Device, cmd.Threads, cmd.Precision)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.Close()) }()
	cases, err := cmd.cases(device, optable.Timed)
	if err != nil {
		return err
	}
	limits, err := optable.MeasureLimits(device)
	if err != nil {
		return err
	}
	title := fmt.Sprintf("%s in %s, whose limits are %s and %s", device.Name(), device.Precision(),
		withPrefix(limits.Bandwidth, "B/s"), withPrefix(limits.Products[string(device.Precision())], "FLOP/s"))
	c.say("timing %s", title)
	if !cmd.JSON {
		fmt.Fprintf(c.results, timingColumns+"\n", "op", "rung", "time", "error", "rate", "limit", "shape")
	}
	var records []timingRecord
	for result, err := range optable.Run(device, cases, cmd.Rung...) {
		if err := errors.Join(err, context.Cause(ctx)); err != nil {
			return err
		}
		record, err := cmd.measure(device, limits, result)
		if err != nil {
			return err
		}
		if err := writeRecords(c.results, cmd.JSON, record); err != nil {
			return err
		}
		records = append(records, record)
	}
	if cmd.format() == ".svg" {
		err = cmd.save(func(to io.Writer) error { return plotTimings(to, title, records) })
	} else {
		err = saveRecords(cmd.kernelFlags, records)
	}
	if err == nil && slices.ContainsFunc(records, func(r timingRecord) bool { return r.Fault != "" }) {
		c.say("some cases failed")
		return errSomeFailed
	}
	return err
}

// measure times only a rung that ran the case itself, and got it right.
func (cmd *benchKernelsCommand) measure(device *engine.Device, limits optable.Limits, result optable.Result) (timingRecord, error) {
	record := timingRecord{
		Case: result.Case, Rung: result.Rung, Device: device.Name(), Precision: device.Precision(),
		RelativeError: result.Error, Declined: result.Declined,
	}
	if result.Fault != nil {
		record.Fault = result.Fault.Error()
	}
	if record.Declined || record.Fault != "" {
		return record, nil
	}
	timing, err := result.Time(limits)
	record.Timing = &timing
	if err != nil || cmd.Tensors == "" {
		return record, err
	}
	file, err := os.CreateTemp(cmd.Tensors, result.Op+"-*.safetensors")
	if err != nil {
		return record, err
	}
	record.Tensors = file.Name()
	return record, errors.Join(result.Save(file), file.Close())
}
