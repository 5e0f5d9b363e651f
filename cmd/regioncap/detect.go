package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"regioncap"
	"regioncap/internal/draw"
)

type detectCommand struct {
	Labels    []string `group:"Detection" placeholder:"A,B" help:"Words or short phrases to look for. Default: the 80 kinds of object in COCO."`
	Threshold *float32 `group:"Detection" placeholder:"SCORE" help:"The least score to report, up to 1. Default for OWL-ViT: 0.1, or 0.05 for the best region of each of --labels."`
	Box       []string `group:"Detection" sep:"none" placeholder:"X1,Y1,X2,Y2" help:"Label this box, and detect nothing. Repeat it for more."`
	Features  bool     `group:"Detection" help:"Add a vector to each region's JSON."`
	TSV       string   `group:"Detection" name:"tsv" placeholder:"NAME" help:"With VinVL's --features, write Oscar's NAME.feature.tsv and NAME.label.tsv."`
	drawFlag
	photoJob
}

func (*detectCommand) Help() string {
	return `Boxes are [x1, y1, x2, y2] in the upright photo's pixels. Examples:

	regioncap detect photos/
	regioncap detect street.jpg --labels "bicycle,red car" --json
	regioncap detect street.jpg --box 40,60,200,300 --features --json`
}

type detectRecord struct {
	named
	Regions []regioncap.Region `json:"regions"`
	drawing
}

func showBox(b regioncap.Box) string {
	return fmt.Sprintf("[%.0f, %.0f, %.0f, %.0f]", b.X1, b.Y1, b.X2, b.Y2)
}

func (r detectRecord) lines() (lines []string) {
	for _, region := range r.Regions {
		lines = append(lines, fmt.Sprintf("%.2f  %s  %s", region.Score, showBox(region.Box), strings.TrimSpace(region.Attribute+" "+region.Label)))
	}
	if lines == nil {
		return []string{"no match"}
	}
	return lines
}

func (cmd *detectCommand) options() (options regioncap.DetectOptions, err error) {
	if options.Located = cmd.TSV != ""; options.Located && (!cmd.Features || cmd.Output != "") {
		return options, errors.New("--tsv needs --features, and takes the place of --output")
	}
	if options.Features = cmd.Features; cmd.Features && !options.Located && !cmd.JSON && !strings.HasPrefix(cmd.extension(), ".json") {
		return options, errors.New("--features needs --json, --tsv, or an --output file of JSON")
	}
	if cmd.Threshold != nil { // to the engine, 0 stands for the default
		options.Threshold = cmp.Or(*cmd.Threshold, math.SmallestNonzeroFloat32)
	}
	if options.Labels, err = cleanLabels(cmd.Labels); err == nil {
		options.Boxes, err = parseBoxes(cmd.Box)
	}
	return options, err
}

func (cmd *detectCommand) Run(ctx context.Context, c console) (err error) {
	options, err := cmd.options()
	if err != nil {
		return err
	}
	if options.Located && !cmd.Overwrite {
		if err := checkOscarFiles(cmd.TSV); err != nil {
			return err
		}
	}
	var tsv oscarFiles
	defer func() { err = cmp.Or(tsv.close(), err) }()
	return cmd.run(ctx, c, task{
		captioner: regioncap.None,
		check: func(e *regioncap.Engine) error {
			if err := cmp.Or(e.CheckDetect(options), cmd.openFolder()); err != nil || !options.Located {
				return err
			}
			return tsv.create(cmd.TSV)
		},
		work: func(ctx context.Context, e *regioncap.Engine, image regioncap.Image, name named) (record, error) {
			regions, err := e.Detect(ctx, image, options)
			if err == nil && options.Located {
				err = tsv.add(cmp.Or(name.Key, name.FileName), regions)
			}
			if err != nil {
				return nil, err
			}
			var picture draw.Picture
			for _, region := range regions {
				picture.Marks = append(picture.Marks, draw.Mark{Box: region.Box, Label: fmt.Sprintf("%s %.2f", region.Label, region.Score)})
			}
			drawn, err := cmd.draw(name.FileName, image, picture)
			return detectRecord{name, regions, drawn}, err
		},
	})
}

// cleanLabels trims --labels, and drops blank and repeated ones.
func cleanLabels(given []string) (labels []string, err error) {
	seen := map[string]bool{"": true}
	for _, label := range given {
		if label = strings.TrimSpace(label); !seen[label] {
			labels, seen[label] = append(labels, label), true
		}
	}
	if given != nil && labels == nil {
		return nil, errors.New("--labels names no label")
	}
	return labels, nil
}
