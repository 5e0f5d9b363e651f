// Package job keeps the results of a run over many photos, so that after any interruption the same command goes on from
// where it was, and every photo appears exactly once.
//
// Results are appended to a journal, a line to a photo. A plain .jsonl output is its own journal. Every other format is
// made from a journal at the end of a run, and appears by a rename. docs/jobs.md describes the files.
package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"syscall"

	"regioncap/internal/dataset"
)

// Options says where results go. With neither an output nor sidecars, nothing is kept.
type Options struct {
	Output string
	// Format is that of the output. By default its name decides.
	Format Format
	// Overwrite starts again, in place of resuming or refusing.
	Overwrite bool
	Sidecars  Sidecars
	// Settings are all that can change a result or its name. A job resumes only with the settings that it began with.
	Settings map[string]string
}

// Result is what became of one photo.
type Result struct {
	FileName string `json:"file_name"`
	Error    string `json:"error,omitempty"`
	// Path is the photo's file, relative to the output's folder.
	Path string `json:"path,omitempty"`
	// Record is the result as the command prints it in JSON, and Text as it prints it otherwise.
	Record json.RawMessage `json:"record,omitempty"`
	Text   string          `json:"text,omitempty"`
	// Caption is what a sidecar holds.
	Caption string `json:"-"`
}

// Job is an open job, which no other process can open meanwhile.
type Job struct {
	options Options
	state   *state   // nil if nothing is kept
	journal *journal // likewise
}

// Open takes hold of a job's files, and finds out what is done. It changes no result.
func Open(options Options) (_ *Job, err error) {
	if err := options.Sidecars.prepare(); err != nil {
		return nil, err
	}
	j := &Job{options: options}
	dir := options.Sidecars.stateDir()
	if options.Output != "" {
		if j.options.Format, err = options.Format.Of(options.Output); err != nil {
			return nil, err
		}
		dir = filepath.Join(filepath.Dir(options.Output), "."+filepath.Base(options.Output)+StateSuffix)
	}
	if dir == "" {
		return j, nil
	}
	if j.state, err = lockState(dir, cmp.Or(options.Output, "these sidecars")); err != nil {
		return nil, err
	}
	j.journal = &journal{path: j.state.file("journal.jsonl"), spare: j.state.file("spare"), done: dataset.Names{}}
	if j.options.Format == JSONLines {
		j.journal.path = options.Output
	}
	if err := j.resume(); err != nil {
		return nil, errors.Join(err, j.state.unlock())
	}
	return j, nil
}

func (j *Job) resume() error {
	o := j.options
	if info, err := os.Stat(o.Output); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", o.Output)
	}
	if o.Overwrite {
		return nil
	}
	begun, err := j.state.read()
	if err != nil {
		return err
	}
	exists := hasContent(o.Output)
	switch {
	case exists && !begun:
		return fmt.Errorf("%s exists: choose another name, or pass --overwrite to replace it", o.Output)
	case !begun, !exists && (j.state.Finished || !hasContent(j.journal.path)):
		return nil // there is nothing to resume, or the output was deleted in order to start again
	}
	if err := j.state.checkSettings(o.Settings); err != nil {
		return fmt.Errorf("cannot resume %s: %w. Use the same settings or another output, or pass --overwrite to start again",
			j.state.subject, err)
	}
	if exists && o.Format != JSONLines {
		if err := j.state.checkUnedited(o.Output); err != nil {
			return err
		}
	}
	return j.journal.scan()
}

func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// Tally counts a run's photos.
type Tally struct {
	// Earlier is those that were done already. Failed is part of Done.
	Earlier, Done, Failed int
}

// Work is what a run does.
type Work struct {
	// Window is the most photos to work on at once.
	Window int
	// Do works on a photo. It need not fill in FileName or Path.
	Do func(context.Context, dataset.Item) (Result, error)
	// Fail returns the Record of a photo that failed.
	Fail func(item dataset.Item, reason string) json.RawMessage
	// Observe gets each new result in order, once it is stored.
	Observe func(dataset.Item, Result, Tally) error
}

// Run works on the photos that are not done yet, which include those that failed before, and then writes the output. It
// does that even if ctx ends first.
func (j *Job) Run(ctx context.Context, items iter.Seq[dataset.Item], work Work) (Tally, error) {
	if j.state == nil {
		return j.fill(ctx, items, work)
	}
	if err := j.begin(); err != nil {
		return Tally{}, err
	}
	tally, err := j.fill(ctx, items, work)
	if closeErr := j.journal.close(); closeErr != nil || err != nil && ctx.Err() == nil {
		return tally, cmp.Or(err, closeErr)
	}
	switch {
	case j.options.Output == "" && err == nil:
		return tally, j.state.forget() // the sidecars speak for themselves
	case j.options.Output != "" && j.options.Format != JSONLines:
		return tally, errors.Join(err, j.state.publish(j.options.Output, j.render))
	}
	return tally, err
}

// begin empties the journal before it stores new settings, so that old results never stand under them.
func (j *Job) begin() error {
	if !j.journal.resumed && j.options.Output != "" {
		if err := os.Remove(j.options.Output); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		j.state.Outputs = nil
	}
	if err := j.journal.open(); err != nil {
		return err
	}
	j.state.Settings, j.state.Finished = j.options.Settings, false
	return j.state.write()
}

// task is a photo on its way through a run.
type task struct {
	dataset.Item
	earlier int // the photos so far that were done already
	sidecar string
	result  Result
}

func (j *Job) fill(ctx context.Context, items iter.Seq[dataset.Item], work Work) (tally Tally, err error) {
	earlier := 0
	tasks := func(yield func(task) bool) {
		taken := dataset.Names{}
		for item := range items {
			t := task{Item: item, earlier: earlier}
			if j.options.Sidecars.Extension != "" && t.Err == nil {
				t.sidecar, t.Err = j.options.Sidecars.assign(item, taken)
			}
			if j.isDone(t) {
				earlier++
			} else if !yield(t) {
				return
			}
		}
	}
	do := func(ctx context.Context, t task) task { return j.do(ctx, t, work) }
	for t := range dataset.Map(ctx, tasks, work.Window, do) {
		if errors.Is(t.Err, syscall.ENOSPC) || errors.Is(t.Err, syscall.EDQUOT) { // every later photo would fail too
			return tally, t.Err
		}
		if err := j.store(t.result); err != nil {
			return tally, err
		}
		if tally.Earlier, tally.Done = t.earlier, tally.Done+1; t.Err != nil {
			tally.Failed++
		}
		if err := work.Observe(t.Item, t.result, tally); err != nil {
			return tally, err
		}
	}
	if ctx.Err() != nil {
		return tally, context.Cause(ctx)
	}
	tally.Earlier = earlier
	return tally, nil
}

func (j *Job) isDone(t task) bool {
	if j.options.Output == "" && j.options.Sidecars.keeps() {
		return hasContent(t.sidecar)
	}
	return j.journal != nil && j.journal.done.Has(t.Name)
}

func (j *Job) do(ctx context.Context, t task, work Work) task {
	var path string
	if t.Err == nil && formats[j.options.Format].namesFiles {
		path, t.Err = pathFrom(filepath.Dir(j.options.Output), t.Item)
	}
	if t.Err == nil {
		t.result, t.Err = work.Do(ctx, t.Item)
	}
	if t.Err == nil && t.sidecar != "" {
		t.Err = j.options.Sidecars.write(t.sidecar, t.result.Caption)
	}
	if t.Err != nil {
		t.result = Result{Error: Reason(t.Path, t.Err)}
		t.result.Record = work.Fail(t.Item, t.result.Error)
	}
	t.result.FileName, t.result.Path = t.Name, path
	return t
}

// Reason leaves a photo's own path out of an error that is shown beside its name.
func Reason(path string, err error) string {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok && pathError.Path == path {
		return pathError.Err.Error()
	}
	return err.Error()
}

func (j *Job) store(r Result) error {
	switch {
	case j.journal == nil:
		return nil
	case j.options.Format == JSONLines:
		return j.journal.add(r.Record)
	case j.options.Format == Text:
		r.Record = nil
	case j.options.Output == "":
		r.Record, r.Text = nil, ""
	default:
		r.Text = ""
	}
	return j.journal.add(r)
}

// Close lets other processes open the job.
func (j *Job) Close() error {
	if j.state == nil {
		return nil
	}
	return j.state.unlock()
}
