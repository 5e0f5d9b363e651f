package regioncap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"regioncap/engine/models/smolvlm"
	"regioncap/engine/photo"
	"regioncap/engine/search"
	"regioncap/trope"
	"regioncap/trope/parts"
)

// The limits of CaptionOptions.
const (
	MaxParts       = 20
	MaxBeams       = 16
	MaxTokens      = 2048
	MaxPromptBytes = 16 << 10
)

// Objects chooses which of a caption's objects take parts.
type Objects = trope.Objects

// The choices of objects.
const (
	MainObject = trope.MainObject
	AllObjects = trope.AllObjects
)

// CaptionOptions says what kind of caption to write. The zero value gives one short sentence without parts.
type CaptionOptions struct {
	// Parts is the most parts to add to one object. Two read best.
	Parts   int
	Objects Objects
	// Beams is the number of captions to follow at once. By default it is 1, which is greedy search.
	Beams int
	// Prompt and MaxTokens each replace the short sentence by the model's own answer, as it comes. Without a Prompt it
	// is asked for a detailed description, and without MaxTokens it gets 256.
	Prompt    string
	MaxTokens int
	// Tiles shows the model up to 16 high-resolution tiles beside the whole photo. Each costs as much as a photo.
	Tiles bool
}

// Part is a part of an object that a caption states, and where it is.
type Part = trope.Part

// FinishReason says why a caption ends.
type FinishReason string

// The reasons.
const (
	Stop   FinishReason = "stop"   // the model ended it
	Length FinishReason = "length" // it reached the limit on tokens
)

// Caption is the result of Engine.Caption.
type Caption struct {
	Text string `json:"caption"`
	// Base is Text before the parts were added.
	Base string `json:"base_caption"`
	// Score is the mean probability of the generated tokens.
	Score        float32      `json:"score"`
	FinishReason FinishReason `json:"finish_reason"`
	Parts        []Part       `json:"parts"`
}

// Check refuses options that are past their limits. It needs no models.
func (o CaptionOptions) Check() error {
	within := func(what string, value, limit int) error {
		if value < 0 || value > limit {
			return fmt.Errorf("%s is %d, but must be from 0 to %d", what, value, limit)
		}
		return nil
	}
	return cmp.Or(
		within("the number of parts", o.Parts, MaxParts),
		within("the number of beams", o.Beams, MaxBeams),
		within("the number of tokens", o.MaxTokens, MaxTokens),
		within("the prompt's length in bytes", len(o.Prompt), MaxPromptBytes))
}

// CheckCaption returns the error that Caption would give for any photo with these options.
func (e *Engine) CheckCaption(options CaptionOptions) error {
	switch err := options.Check(); {
	case err != nil:
		return err
	case e.captioner == nil:
		return errors.New("captions need a captioner, and the engine was opened without one")
	case e.detector == nil && options.Parts > 0:
		return errors.New("parts need a detector, and the engine was opened without one")
	}
	form := formOf(options)
	return e.captioner.CheckLength(e.captioner.Prompt(smolvlm.Tiles{}, form.question, form.opening), form.maxTokens)
}

// Caption describes a photo, and adds the parts of its objects that the detector can point to.
func (e *Engine) Caption(ctx context.Context, source Image, options CaptionOptions) (Caption, error) {
	if err := e.CheckCaption(options); err != nil {
		return Caption{}, err
	}
	form := formOf(options)
	written, forParts, err := e.write(ctx, source, form, options)
	if err != nil {
		return Caption{}, err
	}
	base := form.finish(e.captioner.Text(written.Tokens...), written.Ended)
	caption := Caption{Text: base, Base: base, Score: written.MeanProbability(), FinishReason: Length, Parts: []Part{}}
	if written.Ended {
		caption.FinishReason = Stop
	}
	if options.Parts == 0 {
		return caption, nil
	}
	enriched, err := e.addParts(e.finder.Prepare(base, trope.Options{Parts: options.Parts, Objects: options.Objects}), forParts)
	if err != nil {
		return Caption{}, err
	}
	caption.Text, caption.Parts = enriched.Caption, append(caption.Parts, enriched.Parts...)
	return caption, nil
}

// write generates the base caption's tokens. It also returns the detector's view of the photo, if parts will need it.
func (e *Engine) write(ctx context.Context, source Image, form form, options CaptionOptions) (
	written search.Result, forParts *photo.Photo, err error,
) {
	// Enough for either default model, and the same with or without parts, so that they cannot change the base caption.
	const leastResolution = 768
	model := e.captioner
	order := e.writer.announce(search.Request{
		Beams: max(options.Beams, 1), MaxTokens: form.maxTokens, Cancel: ctx.Done(),
		Ends: func(token int32) bool {
			return token == model.EndToken() || form.oneSentence && strings.Contains(model.Text(token), ".")
		},
	})
	defer order.withdraw()
	err = e.intake.with(ctx, source, max(model.Resolution(options.Tiles), leastResolution), func(p *photo.Photo) (err error) {
		if order.tiles, err = model.Prepare(p, options.Tiles); err != nil {
			return err
		}
		order.prompt = model.Prompt(order.tiles, form.question, form.opening)
		if err := model.CheckLength(order.prompt, form.maxTokens); err != nil {
			return err
		}
		if options.Parts > 0 {
			if forParts, err = e.forParts.Prepare(p); err != nil {
				return err
			}
		}
		return order.place(ctx)
	})
	if err != nil {
		return written, nil, err
	}
	written, err = order.await(ctx)
	return written, forParts, err
}

func (e *Engine) addParts(query *parts.Query, pixels *photo.Photo) (trope.Result, error) {
	if query.Empty() {
		return query.Run(nil, nil)
	}
	regions, err := e.forParts.Encode(pixels)
	if err != nil {
		return trope.Result{}, err
	}
	return query.Run(pixels, regions)
}
