package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"regioncap"
	"regioncap/internal/rows"
)

type timeCommand struct {
	Expressions string `arg:"" help:"Rows of file_name and text, with those of one photo together."`
	Photos      int    `default:"4" help:"Time this many photos, after one to warm up."`
	Prompts     int    `default:"4" help:"The most prompts on each."`
}

func (cmd timeCommand) Run(ctx context.Context, b bench) error {
	expressions, err := rows.Read[expression](cmd.Expressions)
	var names []string
	texts := map[string][]string{}
	for _, row := range expressions {
		name := row.Value.FileName
		if texts[name] == nil {
			names = append(names, name)
		}
		if !slices.Contains(texts[name], row.Value.Text) && len(texts[name]) < cmd.Prompts {
			texts[name] = append(texts[name], row.Value.Text)
		}
	}
	var captions, firsts, furthers []time.Duration
	timed := func(into *[]time.Duration, work func()) {
		if start := time.Now(); err == nil {
			work()
			*into = append(*into, time.Since(start))
		}
	}
	for i, name := range names[:min(len(names), cmd.Photos+1)] {
		photo := b.file(name)
		refer := func(text string) {
			_, err = b.Refer(ctx, photo, regioncap.Target{Text: text}, regioncap.ReferOptions{})
		}
		timed(&captions, func() { _, err = b.Caption(ctx, photo, regioncap.CaptionOptions{Parts: 2}) })
		timed(&firsts, func() {
			if photo, err = b.Encode(ctx, photo); err == nil {
				refer(texts[name][0])
			}
		})
		if i == 0 {
			captions, firsts = nil, nil
			continue
		}
		for _, text := range texts[name][1:] {
			timed(&furthers, func() { refer(text) })
		}
	}
	if err != nil || len(furthers) == 0 {
		return cmp.Or(err, errors.New("timing needs a photo with two prompts or more, after the first photo"))
	}
	caption := mean(captions)
	fmt.Printf("caption: %.2f s\n", caption)
	fmt.Printf("first prompt: %.2f s, %.2fx\n", mean(firsts), mean(firsts)/caption)
	fmt.Printf("further prompt: %.2f s, %.2fx; the slowest %.2fx\n",
		mean(furthers), mean(furthers)/caption, slices.Max(furthers).Seconds()/caption)
	return nil
}

func mean(times []time.Duration) (seconds float64) {
	for _, t := range times {
		seconds += t.Seconds() / float64(len(times))
	}
	return seconds
}
