package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"regioncap"
	"regioncap/internal/dataset"
	"regioncap/internal/draw"
	"regioncap/refcap"
)

type referCommand struct {
	promptSource
	Parts    int         `group:"Caption" placeholder:"N" help:"Parts of this very instance to add."`
	Triplets refcap.Feed `group:"Caption" default:"all" enum:"all,no-predicate,no-subject,none" help:"Which terms of its triplets the caption gets: all, no-predicate, no-subject or none."`
	Depth    int         `group:"Scene graph" default:"2" help:"How many relations away from the thing its sub-graph reaches."`
	graphFlags
	outputFlags
	drawFlag
	captionerFlag
	detectorFlag
	Grounder     string `group:"Models" placeholder:"FILE" help:"A TransVG checkpoint. Default: the detector, with spatial reasoning."`
	DetectorSize int    `group:"Models" placeholder:"PIXELS" help:"The side of the detector's input. Default: its own (768)."`
	hardwareFlags
}

func (*referCommand) Help() string {
	return `Boxes are [x1, y1, x2, y2] in the upright photo's pixels. Examples:

	regioncap refer room.jpg "the dog on the left" "red bag"
	regioncap refer room.jpg --point 120,300 --draw drawn/
	regioncap refer --prompts prompts.jsonl --images photos/ --json`
}

type referRecord struct {
	named
	Text string `json:"text"`
	regioncap.Referent
	drawing
	oneOfMany bool // photos, so that its line needs the file's name
}

func (r referRecord) subject() string {
	where := "no match"
	if r.Box != nil {
		where = showBox(*r.Box)
	}
	if r.oneOfMany {
		return r.FileName + "  " + where
	}
	return where
}

func (r referRecord) lines() []string { return []string{cmp.Or(r.Caption, r.Text)} }

func (r referRecord) picture() draw.Picture {
	picture := pictureOf(r.Triplets)
	if picture.Caption = cmp.Or(r.Caption, "no match: "+r.Text); r.Box == nil {
		return picture
	}
	for i := range picture.Marks {
		picture.Marks[i].Minor = picture.Marks[i].Box != *r.Box
	}
	if !slices.ContainsFunc(picture.Marks, func(m draw.Mark) bool { return !m.Minor }) {
		picture.Marks = append(picture.Marks, draw.Mark{Box: *r.Box, Label: r.Label})
	}
	return picture
}

func (cmd *referCommand) options() (regioncap.ReferOptions, error) {
	labels, err := cleanLabels(cmd.Labels)
	if cmd.Depth < 1 {
		err = fmt.Errorf("--depth is %d, but must be at least 1", cmd.Depth)
	}
	return regioncap.ReferOptions{
		Labels: labels, Depth: cmd.Depth, GeometryOnly: cmd.geometryOnly(), Triplets: cmd.Triplets, Parts: cmd.Parts,
	}, err
}

func (cmd *referCommand) Run(ctx context.Context, c console) (err error) {
	options, err := cmd.options()
	if err := cmp.Or(err, cmd.checkOutput()); err != nil {
		return err
	}
	items, targets, err := cmd.read()
	if err != nil {
		return err
	}
	engines, err := cmd.openEngines(ctx, c, regioncap.Options{
		Captioner: cmd.Captioner, Detector: cmd.Detector, DetectorSize: cmd.DetectorSize,
		Grounder: cmd.Grounder, Relations: cmd.relationsModel(),
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engines.close()) }()
	if err := cmp.Or(engines.all[0].CheckRefer(options), cmd.openFolder()); err != nil {
		return err
	}
	photos, err := newEncodedPhotos(engines)
	if err != nil {
		return err
	}
	outputs, closeFile, err := cmd.openOutputs(c)
	if err != nil {
		return err
	}
	// An engine answers one prompt at a time, so a few keep it busy.
	window := 4 * len(engines.all)
	err = report(ctx, c, outputs, len(items), dataset.Process(ctx, items, window, func(ctx context.Context, i int) (record, error) {
		photo, err := photos.get(ctx, items[i].Path)
		if err != nil {
			return nil, err
		}
		r := referRecord{named: named{FileName: items[i].Name}, Text: targets[i].Text, oneOfMany: cmd.Prompts != ""}
		if r.Referent, err = photo.engine.Refer(ctx, photo.image, targets[i], options); err == nil {
			r.drawing, err = cmd.draw(r.FileName, photo.image, r.picture())
		}
		return r, err
	}))
	return cmp.Or(closeFile(), err)
}

// encodedPhotos keeps the latest photos encoded, each on the engine that first took it.
type encodedPhotos struct {
	engines *engines
	latest  *lru.Cache[string, func() (encodedPhoto, error)]
}

type encodedPhoto struct {
	engine *regioncap.Engine
	image  regioncap.Image
}

func newEncodedPhotos(engines *engines) (*encodedPhotos, error) {
	const kept = 32
	latest, err := lru.New[string, func() (encodedPhoto, error)](kept)
	return &encodedPhotos{engines: engines, latest: latest}, err
}

func (p *encodedPhotos) get(ctx context.Context, path string) (encodedPhoto, error) {
	encode := sync.OnceValues(func() (encodedPhoto, error) {
		engine, giveBack := p.engines.take()
		defer giveBack()
		image, err := engine.Encode(ctx, regioncap.File(path))
		return encodedPhoto{engine, image}, err
	})
	if earlier, kept, _ := p.latest.PeekOrAdd(path, encode); kept {
		return earlier()
	}
	return encode()
}
