package main

import (
	"errors"
	"strings"

	"regioncap/internal/job"
)

// captionFileFlags are the ways to store captions that other results have no use for.
type captionFileFlags struct {
	Format     job.Format   `group:"Output" placeholder:"NAME" help:"The format of --output, where its name does not say: jsonl, metadata, kohya, coco, csv, parquet or text."`
	Sidecar    string       `group:"Output" placeholder:"EXT" help:"Write each caption beside its photo, in a file with this extension, such as .txt."`
	SidecarDir string       `group:"Output" placeholder:"DIR" help:"Put the sidecars under this folder instead."`
	Existing   job.Existing `group:"Output" default:"keep" enum:"keep,overwrite,append,prepend" help:"For a sidecar that already has text: keep, overwrite, append or prepend."`
	Prefix     string       `group:"Caption" placeholder:"TEXT" help:"Start every caption with this, such as a trigger word."`
	Suffix     string       `group:"Caption" placeholder:"TEXT" help:"End every caption with this."`
}

func (f captionFileFlags) sidecars(c console, home string) (job.Sidecars, error) {
	if f.Sidecar == "" {
		if f.SidecarDir != "" || f.Existing != job.Keep {
			return job.Sidecars{}, errors.New("--sidecar-dir and --existing need --sidecar")
		}
		return job.Sidecars{}, nil
	}
	return job.Sidecars{
		Extension: "." + strings.TrimPrefix(f.Sidecar, "."), Dir: f.SidecarDir, Home: home, Existing: f.Existing,
		Renamed: func(photo, sidecar string) {
			c.say("%s has the same stem as another photo, so its sidecar is %s", photo, sidecar)
		},
	}, nil
}

// frame adds the prefix and the suffix, with a space unless the suffix starts with punctuation.
func (f captionFileFlags) frame(caption string) string {
	prefix, suffix := strings.TrimSpace(f.Prefix), strings.TrimSpace(f.Suffix)
	if strings.IndexAny(suffix, ",;:.") == 0 {
		caption = strings.TrimSuffix(caption, ".")
	} else {
		suffix = " " + suffix
	}
	return strings.TrimSpace(prefix + " " + caption + suffix)
}
