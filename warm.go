package regioncap

import (
	"context"
	"image"
)

// warmUp runs each network once on a blank photo, which records a lone call's plans, brings the weights into memory and
// loads the tagger.
func (e *Engine) warmUp(ctx context.Context) error {
	blank := Pixels(image.NewGray(image.Rect(0, 0, 64, 48)))
	if e.captioner != nil || e.regionCaptioner != nil {
		if _, err := e.Caption(ctx, blank, CaptionOptions{}); err != nil {
			return err
		}
	}
	if e.detector == nil {
		return nil
	}
	var options DetectOptions
	if e.classes == nil {
		options.Labels = []string{"bird"}
	}
	if _, err := e.Detect(ctx, blank, options); err != nil {
		return err
	}
	_, err := e.Enrich(ctx, blank, "A bird.", EnrichOptions{Parts: 1})
	return err
}
