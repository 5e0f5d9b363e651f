package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"regioncap"
)

type refcapCommands struct{}

type detectCommand struct {
	Labels    []string `group:"Detection" placeholder:"A,B" help:"Words or short phrases to look for. Default: the 80 kinds of object in COCO."`
	Threshold float32  `group:"Detection" default:"0.1" help:"The least score to report, up to 1."`
	job
}

func (*detectCommand) Help() string {
	return `Boxes are [x1, y1, x2, y2] in the upright photo's pixels. Examples:

	regioncap detect photos/
	regioncap detect street.jpg --labels "bicycle,red car" --json`
}

type detectRecord struct {
	named
	Regions []regioncap.Region `json:"regions"`
}

func (r detectRecord) lines() (lines []string) {
	for _, region := range r.Regions {
		b := region.Box
		lines = append(lines, fmt.Sprintf("%.2f  [%.0f, %.0f, %.0f, %.0f]  %s", region.Score, b.X1, b.Y1, b.X2, b.Y2, region.Label))
	}
	if lines == nil {
		return []string{"no match"}
	}
	return lines
}

func (cmd *detectCommand) Run(ctx context.Context, c console) error {
	// To the engine, a threshold of 0 stands for the default.
	options := regioncap.DetectOptions{Threshold: cmp.Or(cmd.Threshold, math.SmallestNonzeroFloat32)}
	for _, label := range cmd.Labels {
		if label = strings.TrimSpace(label); label != "" {
			options.Labels = append(options.Labels, label)
		}
	}
	if cmd.Labels != nil && options.Labels == nil {
		return errors.New("--labels names no label")
	}
	return cmd.run(ctx, c, task{
		captioner: regioncap.None,
		check:     func(e *regioncap.Engine) error { return e.CheckDetect(options) },
		work: func(ctx context.Context, e *regioncap.Engine, image regioncap.Image, name named) (record, error) {
			regions, err := e.Detect(ctx, image, options)
			return detectRecord{name, regions}, err
		},
	})
}
