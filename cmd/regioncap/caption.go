package main

import (
	"cmp"
	"context"

	"regioncap"
)

type captionCommand struct {
	partFlags
	Beams     int    `group:"Caption" placeholder:"N" help:"Captions to follow at once; 1 is greedy search. Default: 3, or 1 for a long caption."`
	Prompt    string `group:"Caption" placeholder:"TEXT" help:"Ask this, and give the model's whole answer in place of one short sentence."`
	MaxTokens int    `group:"Caption" placeholder:"N" help:"Write a long caption of up to N tokens. Default with --prompt: 256."`
	Tiles     bool   `group:"Caption" help:"Also show the model up to 16 high-resolution tiles. Each costs as much as a photo."`
	captionerFlag
	photoJob
	captionFileFlags
}

func (*captionCommand) Help() string {
	return `Examples:

	regioncap caption photos/
	regioncap caption photos/ --output captions.jsonl
	regioncap caption photos/ --sidecar .txt --prefix "ohwx,"
	regioncap caption shop/ --style subject --parts 3 --draw drawn/
	regioncap caption cat.jpg --max-tokens 200 --parts 0`
}

type captionRecord struct {
	named
	regioncap.Caption
	drawing
}

func (r captionRecord) lines() []string { return []string{r.Text} }

func (cmd *captionCommand) captionOptions() (regioncap.CaptionOptions, error) {
	parts, err := cmd.options()
	options := regioncap.CaptionOptions{
		Parts: parts.Parts, Objects: parts.Objects, Style: parts.Style, Lexicon: parts.Lexicon,
		Beams: cmd.Beams, Prompt: cmd.Prompt, MaxTokens: cmd.MaxTokens, Tiles: cmd.Tiles,
	}
	return options, cmp.Or(err, options.Check())
}

func (cmd *captionCommand) Run(ctx context.Context, c console) error {
	options, err := cmd.captionOptions()
	if err != nil {
		return err
	}
	if err := cmd.openFolder(); err != nil {
		return err
	}
	if cmd.Parts == 0 {
		cmd.Detector = regioncap.None
	}
	return cmd.run(ctx, c, task{
		captioner: cmd.Captioner,
		captions:  &cmd.captionFileFlags,
		check:     func(e *regioncap.Engine) error { return e.CheckCaption(options) },
		work: func(ctx context.Context, e *regioncap.Engine, image regioncap.Image, name named) (record, error) {
			caption, err := e.Caption(ctx, image, options)
			if err != nil {
				return nil, err
			}
			caption.Text = cmd.frame(caption.Text)
			drawn, err := cmd.draw(name.FileName, image, partsPicture(caption.Text, caption.Parts))
			return captionRecord{name, caption, drawn}, err
		},
	})
}
