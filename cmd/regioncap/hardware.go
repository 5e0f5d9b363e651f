package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"regioncap"
)

type hardwareFlags struct {
	Device    string              `group:"Hardware" default:"auto" help:"auto, cpu, cuda, cuda:N, or several GPUs, as in cuda:0,cuda:1."`
	Precision regioncap.Precision `group:"Hardware" default:"auto" help:"auto (the quickest), float32, bfloat16 or int8."`
	Threads   int                 `group:"Hardware" placeholder:"N" help:"Default: one for each core."`
	Batch     int                 `group:"Hardware" placeholder:"N" help:"The most photos to work on together; fewer take less memory. Default: the device's own, 24 on the CPU."`
	Kernel    map[string]string   `group:"Hardware" placeholder:"OP=NAME" mapsep:"," help:"Run another of an op's kernels, as in nms=plain. The command check lists them."`
}

// engines spreads a job over one Engine on each of its devices.
type engines struct {
	all  []*regioncap.Engine
	free chan *regioncap.Engine // holds each once for every further call that it has room for
}

// openEngines opens the models of options on the flags' hardware.
func (h hardwareFlags) openEngines(ctx context.Context, c console, options regioncap.Options) (*engines, error) {
	devices, err := h.devices()
	if err != nil {
		return nil, err
	}
	options.Precision, options.Threads, options.Kernels, options.OnDownload = h.Precision, h.Threads, h.Kernel, c.downloadBar
	options.MaxBatch = h.Batch
	e, room := &engines{}, 0
	for _, options.Device = range devices {
		engine, err := regioncap.Open(ctx, options)
		if err != nil {
			return nil, errors.Join(err, e.close())
		}
		if reason := engine.Fallback(); reason != nil {
			c.say("using the CPU, since %v", reason)
		}
		e.all, room = append(e.all, engine), room+engine.Concurrency()
	}
	e.free = make(chan *regioncap.Engine, room)
	for turn := 0; len(e.free) < room; turn++ {
		for _, engine := range e.all {
			if turn < engine.Concurrency() {
				e.free <- engine
			}
		}
	}
	return e, nil
}

func (h hardwareFlags) devices() ([]string, error) {
	names := strings.Split(h.Device, ",")
	for i := range names {
		names[i] = strings.ToLower(strings.TrimSpace(names[i]))
		if len(names) > 1 && (!strings.HasPrefix(names[i], "cuda:") || slices.Contains(names[:i], names[i])) {
			return nil, fmt.Errorf("--device %s: a list must name different GPUs by number, as in cuda:0,cuda:1", h.Device)
		}
	}
	return names, nil
}

// window is how many photos to work on at once.
func (e *engines) window() int { return cap(e.free) }

// take returns the engine that has had room the longest, so a quicker one gets more of the work.
func (e *engines) take() (engine *regioncap.Engine, giveBack func()) {
	engine = <-e.free
	return engine, func() { e.free <- engine }
}

func (e *engines) close() (err error) {
	for _, engine := range e.all {
		err = errors.Join(err, engine.Close())
	}
	return err
}
