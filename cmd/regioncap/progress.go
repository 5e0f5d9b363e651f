package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

func (c console) isTerminal() bool {
	file, isFile := c.messages.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// downloadBar names each download, and on a terminal shows its progress.
func (c console) downloadBar(file string, size int64) io.WriteCloser {
	c.say("downloading %s (%.1f MB)", file, float64(size)/1e6)
	return progressbar.NewOptions64(max(size, 1), progressbar.OptionSetWriter(c.messages),
		progressbar.OptionSetVisibility(c.isTerminal()), progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}

// photoBar is a job's progress on a terminal. It steps aside for each line of output.
type photoBar struct {
	bar   *progressbar.ProgressBar // nil where there is nothing to show
	start time.Time
	total int
}

func (c console) photoBar(total int) photoBar {
	if !c.isTerminal() || total == 1 {
		return photoBar{}
	}
	b := photoBar{start: time.Now(), total: total, bar: progressbar.NewOptions(total,
		progressbar.OptionSetWriter(c.messages), progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionShowCount(), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetWidth(25),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionClearOnFinish())}
	_ = b.bar.RenderBlank() // here and below, a bar that cannot be drawn is no reason to stop
	return b
}

// show gives the rate over the whole job, since photos finish in bursts of a batch, which mislead a running average.
// Earlier photos were done by another run.
func (b photoBar) show(done, earlier int) {
	if b.bar == nil {
		return
	}
	perPhoto := time.Since(b.start) / time.Duration(done)
	description := fmt.Sprintf("%.1f photos/s", 1/perPhoto.Seconds())
	if left := b.total - earlier - done; left >= 0 {
		description += fmt.Sprintf(", %v left", (perPhoto * time.Duration(left)).Round(time.Second))
	}
	b.bar.Describe(description)
	_ = b.bar.Set(earlier + done)
}

func (b photoBar) hide() {
	if b.bar != nil {
		_ = b.bar.Clear()
	}
}
