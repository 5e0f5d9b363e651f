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

type captionerFlag struct {
	Captioner string `group:"Models" placeholder:"MODEL" help:"A SmolVLM, as a Hugging Face name or a folder. Default: HuggingFaceTB/SmolVLM-256M-Instruct."`
}

type detectorFlag struct {
	Detector string `group:"Models" placeholder:"MODEL" help:"An OWL-ViT or OWLv2, as a Hugging Face name or a folder. Default: google/owlvit-base-patch32."`
}

type captionCommand struct {
	Parts     int               `group:"Caption" default:"2" help:"Parts to add to an object; 0 gives the base caption."`
	Objects   regioncap.Objects `group:"Caption" default:"main" help:"Which objects take parts: main or all."`
	Beams     int               `group:"Caption" default:"1" help:"Captions to follow at once; 3 is a little better and slower."`
	Prompt    string            `group:"Caption" placeholder:"TEXT" help:"Ask this, and give the model's whole answer in place of one short sentence."`
	MaxTokens int               `group:"Caption" placeholder:"N" help:"Write a long caption of up to N tokens. Default with --prompt: 256."`
	Tiles     bool              `group:"Caption" help:"Also show the model up to 16 high-resolution tiles. Each costs as much as a photo."`
	captionerFlag
	job
}

func (*captionCommand) Help() string {
	return `Examples:

	regioncap caption photos/
	regioncap caption photos/ --output captions.jsonl
	regioncap caption cat.jpg --max-tokens 200 --parts 0`
}

type captionRecord struct {
	named
	regioncap.Caption
}

func (r captionRecord) lines() []string { return []string{r.Text} }

func (cmd *captionCommand) Run(ctx context.Context, c console) error {
	options := regioncap.CaptionOptions{
		Parts: cmd.Parts, Objects: cmd.Objects, Beams: cmd.Beams, Prompt: cmd.Prompt, MaxTokens: cmd.MaxTokens, Tiles: cmd.Tiles,
	}
	if err := options.Check(); err != nil {
		return err
	}
	if cmd.Parts == 0 {
		cmd.Detector = regioncap.None
	}
	return cmd.run(ctx, c, task{
		captioner: cmd.Captioner,
		check:     func(e *regioncap.Engine) error { return e.CheckCaption(options) },
		work: func(ctx context.Context, e *regioncap.Engine, image regioncap.Image, name named) (record, error) {
			caption, err := e.Caption(ctx, image, options)
			return captionRecord{name, caption}, err
		},
	})
}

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

type pullCommand struct {
	captionerFlag
	detectorFlag
	JSON bool `help:"Write JSON Lines."`
}

func (*pullCommand) Help() string {
	return `Models go to the standard Hugging Face cache, which HF_HOME moves. "none" leaves a model out.`
}

type pullRecord struct {
	Role   string `json:"role"`
	Folder string `json:"folder"`
}

func (r pullRecord) subject() string { return r.Role }
func (r pullRecord) lines() []string { return []string{r.Folder} }

func (cmd *pullCommand) Run(ctx context.Context, c console) error {
	captioner, detector, err := regioncap.Pull(ctx, regioncap.Options{
		Captioner: cmd.Captioner, Detector: cmd.Detector, OnDownload: c.downloadBar,
	})
	if err != nil {
		return err
	}
	for _, r := range []pullRecord{{"captioner", captioner}, {"detector", detector}} {
		if r.Folder != "" {
			err = errors.Join(err, output{c.results, cmd.JSON}.write(r))
		}
	}
	return err
}
