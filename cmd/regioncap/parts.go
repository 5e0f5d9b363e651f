package main

import (
	"fmt"
	"os"
	"strings"

	"regioncap"
	"regioncap/internal/draw"
	"regioncap/trope/lexicon"
)

// partFlags are those that caption and enrich share.
type partFlags struct {
	Parts   int               `group:"Parts" default:"2" help:"Parts to add to an object; 0 gives the base caption."`
	Objects regioncap.Objects `group:"Parts" default:"main" enum:"main,all" help:"Which objects take parts: main or all."`
	Style   regioncap.Style   `group:"Parts" default:"scene" enum:"scene,subject" help:"scene, or subject to cut the caption down to its main object first."`
	Lexicon string            `group:"Parts" placeholder:"FILE" help:"More kinds of object and their parts, in YAML."`
	drawFlag
}

func (f partFlags) options() (regioncap.EnrichOptions, error) {
	options := regioncap.EnrichOptions{Parts: f.Parts, Objects: f.Objects, Style: f.Style}
	if f.Lexicon != "" {
		text, err := os.ReadFile(f.Lexicon)
		if err != nil {
			return options, err
		}
		if options.Lexicon, err = lexicon.Default().Extend(text); err != nil {
			return options, fmt.Errorf("the lexicon %s: %s", f.Lexicon, strings.Join(strings.Fields(err.Error()), " "))
		}
	}
	return options, nil
}

// drawing is the part of a record that --draw adds.
type drawing struct {
	Drawing string `json:"drawing,omitempty"`
}

func partsPicture(caption string, parts []regioncap.Part) draw.Picture {
	picture := draw.Picture{Caption: caption}
	for i, part := range parts {
		if i == 0 || part.ObjectBox != parts[i-1].ObjectBox {
			picture.Marks = append(picture.Marks, draw.Mark{Box: part.ObjectBox, Label: part.Object})
		}
		label := strings.TrimSpace(strings.Join(part.Attributes, " ") + " " + part.Label)
		picture.Marks = append(picture.Marks, draw.Mark{Box: part.Box, Label: label, Minor: true})
	}
	return picture
}
