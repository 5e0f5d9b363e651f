package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"regioncap/internal/dataset"
	"regioncap/internal/job"
)

// shardMark, in the output's name, makes each shard a job of its own.
const shardMark = "{shard}"

type shardRecord struct {
	named
	Output  string `json:"output"`
	Earlier int    `json:"earlier"`
	Done    int    `json:"done"`
	Failed  int    `json:"failed"`
	Error   string `json:"error,omitempty"`
	Busy    bool   `json:"busy,omitempty"`
}

func (r shardRecord) lines() []string {
	if r.Error != "" {
		return nil
	}
	return []string{fmt.Sprintf("%s: %d done, of which %d failed; %d earlier", r.Output, r.Done, r.Failed, r.Earlier)}
}

// runEachShard answers each path as it arrives, even one that has come before.
func (r *runningJob) runEachShard(ctx context.Context, options job.Options) (result error) {
	arrived := func(_ context.Context, item dataset.Item) dataset.Item { return item }
	for given := range dataset.Map(ctx, r.given(), 1, arrived) { // which ends with ctx, even on a silent pipe
		for shard := range dataset.Walk(slices.Values([]dataset.Item{given}), nil) {
			if shard.Path != given.Path && !shard.IsShard() {
				continue
			}
			summary := shardRecord{named: nameOf(shard)}
			if err := r.runShard(ctx, options, shard, &summary); err != nil {
				summary.Error, summary.Busy = job.Reason(shard.Path, err), errors.Is(err, job.ErrBusy)
				r.say("%s: %s", shard.Name, summary.Error)
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if summary.Error != "" || summary.Failed > 0 {
				result = errSomeFailed
			}
			if err := (output{r.results, r.JSON}).write(summary); err != nil {
				return err
			}
		}
	}
	return errors.Join(result, context.Cause(ctx))
}

func (r *runningJob) runShard(ctx context.Context, options job.Options, shard dataset.Item, summary *shardRecord) error {
	if shard.Err != nil {
		return shard.Err
	}
	if !shard.IsShard() {
		return fmt.Errorf("with %s in --output, every input must be a .tar shard", shardMark)
	}
	shard.Name = filepath.Base(shard.Name) // so that its records do not depend on how it was named
	options.Output = strings.ReplaceAll(options.Output, shardMark, strings.TrimSuffix(shard.Name, filepath.Ext(shard.Name)))
	options.Settings = r.settings.with("the shard", options.Output, shard.Path)
	if err := os.MkdirAll(filepath.Dir(options.Output), 0o777); err != nil {
		return err
	}
	stored, err := job.Open(options)
	if err != nil {
		return err
	}
	tally, err := r.fill(ctx, stored, slices.Values([]dataset.Item{shard}), unknownTotal, false)
	summary.Output, summary.Earlier, summary.Done, summary.Failed = options.Output, tally.Earlier, tally.Done, tally.Failed
	return errors.Join(err, stored.Close())
}
