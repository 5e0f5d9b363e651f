package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"regioncap"
	"regioncap/internal/dataset"
)

// job is the flags and the steps that all commands on photos share.
type job struct {
	Paths []string `arg:"" name:"path" help:"Photos (JPEG, PNG, WebP, TIFF, BMP, GIF), or folders to search for them."`
	outputFlags
	detectorFlag
	DetectorSize int `group:"Models" placeholder:"PIXELS" help:"The side of the detector's input. Default: its own for detect (768), and three quarters of that for parts."`
	hardwareFlags
}

// task is what a command does with each photo.
type task struct {
	captioner string
	check     func(*regioncap.Engine) error
	work      func(context.Context, *regioncap.Engine, regioncap.Image, named) (record, error)
}

func (j *job) run(ctx context.Context, c console, t task) (err error) {
	// Mistakes in paths and flags show before any model downloads, and a file is touched only once all else is ready.
	if err := j.checkOutput(); err != nil {
		return err
	}
	items, err := j.list(c)
	if err != nil {
		return err
	}
	engines, err := j.openEngines(ctx, c, regioncap.Options{Captioner: t.captioner, Detector: j.Detector, DetectorSize: j.DetectorSize})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engines.close()) }()
	if err := t.check(engines.all[0]); err != nil {
		return err
	}
	outputs, closeFile, err := j.openOutputs(c)
	if err != nil {
		return err
	}
	err = report(ctx, c, outputs, len(items), dataset.Process(ctx, items, engines.window(),
		func(ctx context.Context, item dataset.Item) (record, error) {
			engine, giveBack := engines.take()
			defer giveBack()
			return t.work(ctx, engine, regioncap.File(item.Path), named{item.Name})
		}))
	return cmp.Or(closeFile(), err)
}

func (j *job) list(c console) ([]dataset.Item, error) {
	listing := dataset.List(j.Paths)
	if skipped := listing.Skipped; len(skipped) > 0 {
		const named = 10
		more := ""
		if len(skipped) > named {
			skipped, more = skipped[:named], fmt.Sprintf(" and %d more", len(skipped)-named)
		}
		c.say("skipping what is hidden or not named as a photo: %s%s", strings.Join(skipped, ", "), more)
	}
	switch {
	case len(listing.Items) == 0:
		return nil, fmt.Errorf("there are no photos in %s", strings.Join(j.Paths, ", "))
	case !slices.ContainsFunc(listing.Items, func(item dataset.Item) bool { return item.Err == nil }):
		return nil, fmt.Errorf("%s: %s", listing.Items[0].Name, reason(listing.Items[0].Err))
	}
	return listing.Items, nil
}

// report writes each outcome as it comes.
func report(ctx context.Context, c console, outputs []output, total int, outcomes iter.Seq[dataset.Outcome[record]]) error {
	bar := c.photoBar(total)
	done, failed := 0, 0
	for outcome := range outcomes {
		bar.hide()
		result := outcome.Result
		if outcome.Err != nil {
			failed++
			result = failureRecord{named{outcome.Name}, reason(outcome.Err)}
			c.say("%s: %s", outcome.Name, reason(outcome.Err))
		}
		for _, o := range outputs {
			if err := o.write(result); err != nil {
				return err
			}
		}
		done++
		bar.show(done)
	}
	bar.hide()
	switch {
	case done < total:
		return fmt.Errorf("stopped after %d of %d photos: %w", done, total, context.Cause(ctx))
	case failed > 0:
		c.say("%d of %d photos failed", failed, total)
		return errSomeFailed
	}
	return nil
}

// reason leaves the path out of an error that is shown beside the photo's name.
func reason(err error) string {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err.Error()
	}
	return err.Error()
}
