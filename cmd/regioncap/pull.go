package main

import (
	"context"
	"errors"

	"regioncap"
)

type captionerFlag struct {
	Captioner string `group:"Models" placeholder:"MODEL" help:"A SmolVLM or Oscar, as a Hugging Face name or a path. Default: HuggingFaceTB/SmolVLM-256M-Instruct."`
}

type detectorFlag struct {
	Detector string `group:"Models" placeholder:"MODEL" help:"An OWL-ViT, OWLv2, DETR or VinVL, as a Hugging Face name or a path. Default: google/owlvit-base-patch32."`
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
