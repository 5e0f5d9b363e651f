package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"regioncap/engine"
	"regioncap/engine/optable"
)

// kernelFlags are those that check and bench kernels share.
type kernelFlags struct {
	Op    []string `group:"Cases" placeholder:"NAME" help:"Only these ops, such as attention, iou, nms or roi_align."`
	Rung  []string `group:"Cases" placeholder:"NAME" help:"Only these of their kernels, such as tuned or plain."`
	Shape []string `group:"Cases" placeholder:"WORDS" sep:"none" help:"A shape for the one --op, in place of the table's, such as boxes=6000,limit=300. May be repeated."`

	Device    string           `group:"Hardware" default:"auto" help:"auto, cpu, cuda or cuda:N."`
	Precision engine.Precision `group:"Hardware" default:"auto" help:"auto, float32, bfloat16 or int8."`
	Threads   int              `group:"Hardware" placeholder:"N" help:"Default: one for each core."`

	JSON      bool   `group:"Output" help:"Write JSON Lines to standard output."`
	Output    string `group:"Output" short:"o" placeholder:"FILE" help:"Also write to a file: .jsonl, .txt or, for a plot of times, .svg."`
	Overwrite bool   `group:"Output" help:"Replace the --output file if it exists."`
}

// cases returns those that the flags ask for, from the given parts of the table.
func (f kernelFlags) cases(device *engine.Device, sizes ...optable.Size) (cases []optable.Case, err error) {
	ops := f.Op
	if len(ops) == 0 {
		ops = engine.Ops()
	}
	var known []string
	for _, op := range ops {
		rungs, err := device.Rungs(op)
		if err != nil {
			return nil, err
		}
		known = append(known, rungs...)
	}
	slices.Sort(known)
	for _, rung := range f.Rung {
		if !slices.Contains(known, rung) {
			return nil, fmt.Errorf("unknown rung %q: use %s", rung, strings.Join(slices.Compact(known), ", "))
		}
	}
	if len(f.Shape) == 0 {
		return slices.DeleteFunc(optable.Cases(sizes...), func(c optable.Case) bool { return !slices.Contains(ops, c.Op) }), nil
	}
	if len(f.Op) != 1 {
		return nil, errors.New("--shape needs exactly one --op")
	}
	for _, shape := range f.Shape {
		cases = append(cases, optable.Case{Op: f.Op[0], Shape: shape})
	}
	return cases, nil
}

func (f kernelFlags) format() string { return strings.ToLower(filepath.Ext(f.Output)) }

func (f kernelFlags) checkOutput(formats ...string) error {
	if f.Output == "" {
		return nil
	}
	if !slices.Contains(formats, f.format()) {
		return fmt.Errorf("--output %s: the name must end in %s", f.Output, strings.Join(formats, " or "))
	}
	return checkWritable(f.Output, f.Overwrite)
}

// save writes the --output file, if there is one, whole or not at all.
func (f kernelFlags) save(write func(io.Writer) error) error {
	if f.Output == "" {
		return nil
	}
	var contents bytes.Buffer
	// Another run may have made the file since this one began.
	if err := errors.Join(write(&contents), f.checkOutput(f.format())); err != nil {
		return err
	}
	return renameio.WriteFile(f.Output, contents.Bytes(), 0o666)
}

func saveRecords[R fmt.Stringer](f kernelFlags, records []R) error {
	return f.save(func(to io.Writer) error { return writeRecords(to, f.format() == ".jsonl", records...) })
}

func writeRecords[R fmt.Stringer](to io.Writer, asJSON bool, records ...R) (err error) {
	for _, r := range records {
		if asJSON {
			err = json.NewEncoder(to).Encode(r)
		} else {
			_, err = fmt.Fprintln(to, r)
		}
		if err != nil {
			break
		}
	}
	return err
}
