package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"regioncap"
	"regioncap/internal/dataset"
	"regioncap/internal/rows"
	"regioncap/trope"
)

type enrichCommand struct {
	captionSource
	Regions   string         `group:"Input" placeholder:"FILE" help:"Take regions from this file, and run no model: detect's records, with an optional attribute for each region."`
	BoxFormat rows.BoxFormat `group:"Input" default:"xyxy" enum:"xyxy,xywh" help:"The boxes of --regions: xyxy (corners) or xywh (corner and size)."`
	partFlags
	Rules     trope.Rules   `group:"The paper's options" default:"default" enum:"default,paper" help:"default, or paper for the published method, which gives every object parts."`
	Threshold float32       `group:"The paper's options" default:"0.5" help:"T: the share of a part that must lie in its object's box."`
	Rank      trope.Rank    `group:"The paper's options" default:"both" enum:"both,score,overlap" help:"Order parts by score, overlap or both."`
	Wording   trope.Wording `group:"The paper's options" default:"both" enum:"both,descriptor,part" help:"State the descriptor (red), the part (a head) or both."`
	outputFlags
	detectorFlag
	DetectorSize int `group:"Models" placeholder:"PIXELS" help:"The side of the detector's input. Default: three quarters of its own."`
	hardwareFlags
}

func (*enrichCommand) Help() string {
	return `Captions join their photos or regions on image_id or file_name. Examples:

	regioncap enrich captions.jsonl --images photos/
	regioncap enrich photos/ --sidecar txt --output enriched.jsonl
	regioncap enrich oscar.json --regions regions.jsonl --rules paper --parts 5`
}

type enrichRecord struct {
	rows.Key
	regioncap.Enriched
	Score        any `json:"score"`
	FinishReason any `json:"finish_reason"`
	drawing
}

func (r enrichRecord) subject() string { return r.String() }
func (r enrichRecord) lines() []string { return []string{r.Caption} }

// enricher adds parts to captions, from one source of regions.
type enricher struct {
	enrich func(context.Context, baseCaption) (regioncap.Enriched, error)
	window int
	close  func() error

	unmatched atomic.Int64 // captions for which it had no regions
}

func (cmd *enrichCommand) Run(ctx context.Context, c console) (err error) {
	go trope.Load()
	options, err := cmd.check()
	if err != nil {
		return err
	}
	captions, err := cmd.read(cmd.Regions == "" || cmd.Draw != "")
	if err != nil {
		return err
	}
	if err := cmd.openFolder(); err != nil {
		return err
	}
	e, err := cmd.open(ctx, c, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.close()) }()
	outputs, closeFile, err := cmd.openOutputs(c)
	if err != nil {
		return err
	}
	items := make([]dataset.Item, len(captions))
	for i, caption := range captions {
		items[i] = caption.photo
	}
	var gained atomic.Int64
	err = report(ctx, c, outputs, len(items), dataset.Process(ctx, items, e.window, func(ctx context.Context, i int) (record, error) {
		base := captions[i]
		enriched, err := e.enrich(ctx, base)
		if err != nil {
			return nil, err
		}
		gained.Add(int64(min(len(enriched.Parts), 1)))
		drawn, err := cmd.draw(base.photo.Name, regioncap.File(base.photo.Path), partsPicture(enriched.Caption, enriched.Parts))
		return enrichRecord{base.Key, enriched, base.Score, base.FinishReason, drawn}, err
	}))
	if err == nil || errors.Is(err, errSomeFailed) {
		cmd.summarize(c, len(captions), int(gained.Load()), int(e.unmatched.Load()))
	}
	return cmp.Or(closeFile(), err)
}

func (cmd *enrichCommand) check() (regioncap.EnrichOptions, error) {
	options, err := cmd.options()
	// To the rules, a threshold of 0 stands for the default.
	options.Threshold = cmp.Or(cmd.Threshold, math.SmallestNonzeroFloat32)
	options.Rules, options.Rank, options.Wording = cmd.Rules, cmd.Rank, cmd.Wording
	switch hasPhotos := cmd.Images != "" || cmd.Sidecar != ""; {
	case !hasPhotos && cmd.Regions == "":
		err = errors.New("parts come from photos or regions: pass --images DIR or --regions FILE, or --sidecar EXT for a folder")
	case !hasPhotos && cmd.Draw != "":
		err = errors.New("--draw needs the photos: pass --images DIR")
	}
	return options, cmp.Or(err, options.Check(), cmd.checkOutput())
}

func (cmd *enrichCommand) open(ctx context.Context, c console, options regioncap.EnrichOptions) (*enricher, error) {
	if cmd.Regions != "" {
		return cmd.openRegions(options)
	}
	if cmd.Parts == 0 {
		cmd.Detector = regioncap.None
	}
	engines, err := cmd.openEngines(ctx, c,
		regioncap.Options{Captioner: regioncap.None, Detector: cmd.Detector, DetectorSize: cmd.DetectorSize})
	if err != nil {
		return nil, err
	}
	if err := engines.all[0].CheckEnrich(options); err != nil {
		return nil, errors.Join(err, engines.close())
	}
	enrich := func(ctx context.Context, base baseCaption) (regioncap.Enriched, error) {
		engine, giveBack := engines.take()
		defer giveBack()
		return engine.Enrich(ctx, regioncap.File(base.photo.Path), base.Text, options)
	}
	return &enricher{enrich: enrich, window: engines.window(), close: engines.close}, nil
}

func (cmd *enrichCommand) openRegions(options regioncap.EnrichOptions) (*enricher, error) {
	regions, err := rows.ReadRegions(cmd.Regions, cmd.BoxFormat)
	if err != nil {
		return nil, err
	}
	e := &enricher{window: 256, close: func() error { return nil }}
	e.enrich = func(_ context.Context, base baseCaption) (regioncap.Enriched, error) {
		row, _ := regions.Find(base.known)
		if len(row.Value) == 0 {
			e.unmatched.Add(1)
		}
		return trope.Parse(base.Text, options).Enrich(row.Value), nil
	}
	return e, nil
}

func (cmd *enrichCommand) summarize(c console, total, gained, unmatched int) {
	summary := fmt.Sprintf("%d of %d captions gained parts", gained, total)
	if unmatched > 0 {
		summary += fmt.Sprintf("; %d had no regions in %s", unmatched, cmd.Regions)
	}
	if unmatched == total && cmd.Annotations == "" {
		summary += " (if one file has ids and the other file names, pass --annotations FILE)"
	}
	c.say("%s", summary)
}
