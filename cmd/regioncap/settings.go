package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// settings are what must stay the same for a job to resume.
type settings map[string]string

// freeFlags may change from run to run. Every other flag counts, so a new one is safe by default.
var freeFlags = []string{"batch", "device", "draw", "json", "kernel", "list", "output", "overwrite", "report", "threads"}

// AfterApply is called by kong. It notes only flags that differ from their defaults, so that later releases, which may
// have more, resume the job too.
func (j *photoJob) AfterApply(parsed *kong.Context) error {
	j.settings = settings{"the command": parsed.Selected().Name}
	for _, flag := range parsed.Flags() {
		if slices.Contains(freeFlags, flag.Name) || flag.Target.IsZero() && !flag.HasDefault {
			continue
		}
		value := fmt.Sprint(reflect.Indirect(flag.Target))
		if flag.PlaceHolder == "FILE" { // its contents count, and not its name
			contents, err := os.ReadFile(value)
			if err != nil {
				return err
			}
			value = fmt.Sprintf("a file with SHA-256 %x", sha256.Sum256(contents))
		}
		if value != flag.Default {
			j.settings["--"+flag.Name] = value
		}
	}
	return nil
}

// with adds the paths that photos are named after, relative to the output so that they may move together.
func (s settings) with(name, output string, paths ...string) settings {
	if output == "" {
		return s
	}
	from, _ := filepath.Abs(filepath.Dir(output)) // without a working folder, the paths stay as typed
	for i, path := range paths {
		to, _ := filepath.Abs(path)
		if relative, err := filepath.Rel(from, to); err == nil {
			paths[i] = relative
		}
	}
	s = maps.Clone(s)
	s[name] = strings.Join(paths, ", ")
	return s
}
