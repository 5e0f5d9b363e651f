package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"regioncap"
	"regioncap/internal/dataset"
	"regioncap/internal/job"
)

// photoJob is the flags and the steps that all commands on photos share.
type photoJob struct {
	inputFlags
	outputFlags
	Report string `group:"Output" placeholder:"FILE" help:"Also write an HTML page of the first 500 photos, with their results."`
	detectorFlag
	DetectorSize int `group:"Models" placeholder:"PIXELS" help:"The side of the detector's input. Default: its own (768), or three quarters of that for parts."`
	hardwareFlags

	settings settings
}

// task is what a command does with each photo.
type task struct {
	captioner, relations string
	captions             *captionFileFlags // nil unless its records are captions
	check                func(*regioncap.Engine) error
	work                 func(context.Context, *regioncap.Engine, regioncap.Image, named) (record, error)
}

// runningJob is a photoJob with its models loaded.
type runningJob struct {
	*photoJob
	task
	console
	engines *engines
	report  *job.Report // may be nil
}

func (j *photoJob) run(ctx context.Context, c console, t task) (err error) {
	// Mistakes in paths and flags show before any model downloads, and results are touched only once all else is ready.
	r := runningJob{photoJob: j, task: t, console: c}
	total, err := j.survey(c)
	if err != nil {
		return err
	}
	options, err := r.storage()
	if err != nil {
		return err
	}
	if j.Report != "" {
		if r.report, err = job.NewReport(j.Report, j.Overwrite); err != nil {
			return err
		}
		defer func() { err = cmp.Or(r.report.Write(), err) }()
	}
	run := func() error { return r.runEachShard(ctx, options) }
	if !strings.Contains(j.Output, shardMark) {
		options.Settings = j.settings.with("the input folders", j.Output, j.folders()...)
		stored, err := job.Open(options)
		if err != nil {
			return err
		}
		defer stored.Close()
		run = func() error { return r.runAll(ctx, stored, total) }
	}
	r.engines, err = j.openEngines(ctx, c, regioncap.Options{
		Captioner: t.captioner, Detector: j.Detector, DetectorSize: j.DetectorSize, Relations: t.relations,
	})
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(r.engines.close(), err) }()
	if err := t.check(r.engines.all[0]); err != nil {
		return err
	}
	return run()
}

func (r *runningJob) storage() (options job.Options, err error) {
	options = job.Options{Output: r.Output, Overwrite: r.Overwrite}
	if r.captions != nil {
		options.Format = r.captions.Format
		if options.Sidecars, err = r.captions.sidecars(r.console, r.home()); err != nil {
			return options, err
		}
	}
	if r.Output == "" {
		if options.Format != "" {
			return options, errors.New("--format needs --output")
		}
		return options, nil
	}
	if options.Format, err = options.Format.Of(r.Output); options.Format.CaptionsOnly() && r.captions == nil {
		err = fmt.Errorf("--output %s: that format holds only captions; use .jsonl, .json or .txt", r.Output)
	}
	return options, err
}

func (r *runningJob) runAll(ctx context.Context, stored *job.Job, total int) error {
	tally, err := r.fill(ctx, stored, dataset.Walk(r.given(), nil), total, r.Output == "" || r.JSON)
	if tally.Earlier > 0 {
		r.say("%d photos were done already, and are left as they were", tally.Earlier)
	}
	switch {
	case err != nil:
		return fmt.Errorf("stopped after %d photos: %w", tally.Done, err)
	case tally.Failed > 0:
		r.say("%d of %d photos failed", tally.Failed, tally.Done)
		return errSomeFailed
	case tally == job.Tally{}:
		return errors.New("there are no photos")
	}
	return nil
}

// fill does what is left of a job. If show is set, results go to standard output too.
func (r *runningJob) fill(ctx context.Context, stored *job.Job, items iter.Seq[dataset.Item], total int, show bool) (job.Tally, error) {
	bar := r.photoBar(total)
	defer bar.hide()
	return stored.Run(ctx, dataset.Unpack(items), job.Work{
		Window: r.engines.window(),
		Do:     r.do,
		Fail: func(item dataset.Item, reason string) json.RawMessage {
			record, _ := asJSON(failureRecord{nameOf(item), reason}) // strings always encode
			return record
		},
		Observe: func(item dataset.Item, result job.Result, tally job.Tally) (err error) {
			bar.hide()
			defer bar.show(tally.Done, tally.Earlier)
			if result.Error != "" {
				r.say("%s: %s", item.Name, result.Error)
			}
			if show && r.JSON {
				_, err = fmt.Fprintf(r.results, "%s\n", result.Record)
			} else if show {
				_, err = fmt.Fprint(r.results, result.Text)
			}
			if r.report != nil {
				err = errors.Join(err, r.report.Add(item, result))
			}
			return err
		},
	})
}

func (r *runningJob) do(ctx context.Context, item dataset.Item) (job.Result, error) {
	engine, giveBack := r.engines.take()
	defer giveBack()
	done, err := r.work(ctx, engine, regioncap.Lazy(item.Read), nameOf(item))
	if err != nil {
		return job.Result{}, err
	}
	result := job.Result{Text: asText(done)}
	if captioned, ok := done.(captionRecord); ok {
		result.Caption = captioned.Text
	}
	result.Record, err = asJSON(done)
	return result, err
}

func nameOf(item dataset.Item) named {
	if item.Member != nil {
		return named{item.Name, item.Member.Key}
	}
	return named{FileName: item.Name}
}
