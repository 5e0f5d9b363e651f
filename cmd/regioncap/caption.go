package main

import (
	"context"

	"regioncap"
)

type tropeCommands struct{}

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
