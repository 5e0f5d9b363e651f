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
	bar   *progressbar.ProgressBar
	start time.Time
	total int
}

func (c console) photoBar(total int) photoBar {
	b := photoBar{start: time.Now(), total: total, bar: progressbar.NewOptions(total,
		progressbar.OptionSetWriter(c.messages), progressbar.OptionSetVisibility(c.isTerminal() && total > 1),
		progressbar.OptionShowCount(), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetWidth(25),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionClearOnFinish())}
	_ = b.bar.RenderBlank() // here and below, a bar that cannot be drawn is no reason to stop
	return b
}

// show gives the rate over the whole job, since photos finish in bursts of a batch, which mislead a running average.
func (b photoBar) show(done int) {
	perPhoto := time.Since(b.start) / time.Duration(done)
	left := (perPhoto * time.Duration(b.total-done)).Round(time.Second)
	b.bar.Describe(fmt.Sprintf("%.1f photos/s, %v left", 1/perPhoto.Seconds(), left))
	_ = b.bar.Set(done)
}

func (b photoBar) hide() { _ = b.bar.Clear() }
