package main

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"regioncap/internal/dataset"
	"regioncap/internal/job"
)

const standardInput = "-"

type inputFlags struct {
	Paths []string `arg:"" optional:"" name:"path" help:"Photos (JPEG, PNG, WebP, TIFF, BMP, GIF), WebDataset shards (.tar), or folders to search for them."`
	List  string   `group:"Input" placeholder:"FILE" help:"Also read such paths from a file, one to a line, or with - from standard input."`
}

// given yields the paths, and then those of the list.
func (f inputFlags) given() iter.Seq[dataset.Item] {
	return func(yield func(dataset.Item) bool) {
		for item := range dataset.Given(f.Paths) {
			if item.Path != standardInput && !yield(item) {
				return
			}
		}
		if f.readsStandardInput() {
			dataset.Listed("standard input", os.Stdin)(yield)
		} else if f.List != "" {
			list, err := os.Open(f.List)
			if err != nil {
				yield(dataset.Item{Name: f.List, Path: f.List, Err: err})
				return
			}
			defer list.Close()
			dataset.Listed(f.List, list)(yield)
		}
	}
}

func (f inputFlags) readsStandardInput() bool {
	return f.List == standardInput || slices.Contains(f.Paths, standardInput)
}

// unknownTotal stands for the number of photos in shards, or in a pipe.
const unknownTotal = -1

// survey counts the photos and says what it skips, unless the inputs can be read only once.
func (f inputFlags) survey(c console) (total int, err error) {
	list, err := os.Stat(f.List)
	switch {
	case len(f.Paths) == 0 && f.List == "":
		return 0, errors.New("name some photos or folders, or a --list of them (see --help)")
	case f.readsStandardInput() && f.List != "" && f.List != standardInput:
		return 0, errors.New("paths can come from standard input or from --list, but not from both")
	case f.readsStandardInput(), err == nil && !list.Mode().IsRegular():
		return unknownTotal, nil
	case f.List != "" && err != nil:
		return 0, err
	}

	var skipped skippedNames
	var firstFailure error
	readable, hasShards := 0, false
	for item := range dataset.Walk(f.given(), skipped.add) {
		if total++; item.Err == nil {
			readable, hasShards = readable+1, hasShards || item.IsShard()
		} else if firstFailure == nil {
			firstFailure = fmt.Errorf("%s: %s", item.Name, job.Reason(item.Path, item.Err))
		}
	}
	if skipped.count > 0 {
		c.say("skipping what is hidden or not named as a photo: %v", skipped)
	}
	switch {
	case total == 0:
		return 0, fmt.Errorf("there are no photos in %s", strings.TrimSpace(strings.Join(f.Paths, ", ")+" "+f.List))
	case readable == 0:
		return 0, firstFailure
	case hasShards:
		return unknownTotal, nil
	}
	return total, nil
}

type skippedNames struct {
	first []string
	count int
}

func (s *skippedNames) add(name string) {
	const named = 10
	if strings.HasSuffix(name, job.StateSuffix) {
		return
	}
	if s.count++; s.count <= named {
		s.first = append(s.first, name)
	}
}

func (s skippedNames) String() string {
	names := strings.Join(s.first, ", ")
	if more := s.count - len(s.first); more > 0 {
		return fmt.Sprintf("%s and %d more", names, more)
	}
	return names
}

// folders returns the paths that are folders.
func (f inputFlags) folders() []string {
	return slices.DeleteFunc(slices.Clone(f.Paths), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.IsDir()
	})
}

// home is the folder that is surest to be writable if sidecars are.
func (f inputFlags) home() string {
	if folders := f.folders(); len(folders) > 0 {
		return folders[0]
	}
	for _, path := range f.Paths {
		if _, err := os.Stat(path); err == nil {
			return filepath.Dir(path)
		}
	}
	return "."
}
