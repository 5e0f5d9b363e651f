package main

import (
	"context"
	"fmt"
	"iter"

	"regioncap/internal/dataset"
	"regioncap/internal/job"
)

// report writes each outcome as it comes, for commands whose inputs are rows and not photos, and which do not resume.
func report(ctx context.Context, c console, outputs []output, total int, outcomes iter.Seq[dataset.Outcome[record]]) error {
	bar := c.photoBar(total)
	done, failed := 0, 0
	for outcome := range outcomes {
		bar.hide()
		result := outcome.Result
		if outcome.Err != nil {
			failed++
			reason := job.Reason(outcome.Path, outcome.Err)
			result = failureRecord{named{FileName: outcome.Name}, reason}
			c.say("%s: %s", outcome.Name, reason)
		}
		for _, o := range outputs {
			if err := o.write(result); err != nil {
				return err
			}
		}
		done++
		bar.show(done, 0)
	}
	bar.hide()
	switch {
	case done < total:
		return fmt.Errorf("stopped after %d of %d inputs: %w", done, total, context.Cause(ctx))
	case failed > 0:
		c.say("%d of %d inputs failed", failed, total)
		return errSomeFailed
	}
	return nil
}
