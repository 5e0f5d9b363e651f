// Package optable is the one table of cases that tests and times the kernels of every back end.
//
// A case is an op and a shape. Its inputs are seeded, its tensors are surrounded by NaN, and its results are compared
// with a plain float64 reference.
package optable

import (
	_ "embed" // for the table
	"errors"
	"fmt"
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"

	"regioncap/engine"
)

// Size says what a case is for.
type Size string

// The sizes.
const (
	Small Size = "small" // awkward shapes that even an emulator runs quickly
	Large Size = "large" // shapes that reach a kernel's outer loops
	Timed Size = "timed" // the shapes of real work
)

// Case is an op with a shape, such as "boxes=6000,limit=300,threshold=0.7". The shape need not be in the table.
type Case struct {
	Op    string `json:"op"`
	Shape string `json:"shape"`
}

func (c Case) String() string { return c.Op + " " + c.Shape }

//go:embed cases.yaml
var tableFile []byte

// Cases returns the table's cases of the given sizes, op by op.
func Cases(sizes ...Size) (cases []Case) {
	var table map[string]map[Size][]string
	if err := yaml.Unmarshal(tableFile, &table); err != nil {
		panic(err) // the file is part of the program
	}
	for _, op := range engine.Ops() {
		for _, size := range sizes {
			for _, shape := range table[op][size] {
				cases = append(cases, Case{op, shape})
				if size == Small {
					cases = append(cases, Case{op, shape + ",view"})
				}
			}
		}
	}
	return cases
}

// Result is how one rung did on a case.
type Result struct {
	Case
	Rung string
	// Declined is set if the rung left the case to the tuned one, whose results these then are.
	Declined bool
	// Error is the root mean square of the differences from the reference, over that of the reference.
	Error float64
	// Fault says what was wrong, and is nil if the rung passed.
	Fault error

	trial *trial
}

// Run checks each case on each of the named rungs that its op has, or on all of them if none is named. It stops at an
// error, such as a bad shape, and leaves the ops that it ran on their tuned rungs. A rung that fails is no error.
func Run(device *engine.Device, cases []Case, rungs ...string) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		for _, c := range cases {
			if more, err := c.run(device, rungs, yield); err != nil {
				yield(Result{Case: c}, fmt.Errorf("%v: %w", c, err))
				return
			} else if !more {
				return
			}
		}
	}
}

func (c Case) run(device *engine.Device, wanted []string, yield func(Result, error) bool) (more bool, err error) {
	rungs, err := device.Rungs(c.Op)
	if len(wanted) > 0 {
		rungs = slices.DeleteFunc(rungs, func(rung string) bool { return !slices.Contains(wanted, rung) })
	}
	if len(rungs) == 0 {
		return true, err
	}
	t, err := newTrial(device, c)
	if err != nil {
		return false, err
	}
	defer func() { _ = device.Choose(c.Op, engine.Tuned) }() // fails only once the device is closed
	for _, rung := range rungs {
		if err := device.Choose(c.Op, rung); err != nil {
			return false, err
		}
		result := Result{Case: c, Rung: rung, trial: t}
		before, _ := device.Declined(c.Op)
		result.Error, result.Fault = t.check()
		after, _ := device.Declined(c.Op)
		result.Declined = after > before
		if !yield(result, nil) {
			return false, nil
		}
	}
	return true, nil
}

// Check is Run for tests: it returns every fault as one error.
func Check(device *engine.Device, cases []Case, rungs ...string) error {
	var faults []error
	for result, err := range Run(device, cases, rungs...) {
		if result.Fault != nil {
			err = fmt.Errorf("%v, rung %s: %w", result.Case, result.Rung, result.Fault)
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}
