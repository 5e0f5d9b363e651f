// Package dataset finds the photos of a job, and runs the job over them in order.
package dataset

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"regioncap/engine/photo"
)

// Item is one input.
type Item struct {
	// Name is relative to the folder that was given, or the path as it was typed.
	Name string
	Path string
	// Err is set for a path or a folder that could not be read.
	Err error
}

// Listing is the result of List.
type Listing struct {
	Items []Item
	// Skipped names what the folders hold besides photos: other files, and hidden files and folders.
	Skipped []string
}

// List takes each file as a photo, whatever its name, and searches each folder for photos, in order of name. It
// follows links, except those that lead back to a folder above.
func List(paths []string) Listing {
	var l Listing
	for _, given := range paths {
		if info, err := os.Stat(given); err == nil && info.IsDir() {
			l.walk(given, "", []fs.FileInfo{info})
		} else {
			l.Items = append(l.Items, Item{given, given, err})
		}
	}
	return l
}

func (l *Listing) walk(dir, prefix string, above []fs.FileInfo) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		l.Items = append(l.Items, Item{dir, dir, err})
	}
	for _, entry := range entries {
		item := Item{Name: path.Join(prefix, entry.Name()), Path: filepath.Join(dir, entry.Name())}
		switch folder := asFolder(entry, item.Path); {
		case strings.HasPrefix(entry.Name(), "."), folder == nil && !photo.HasExtension(item.Name):
			l.Skipped = append(l.Skipped, item.Name)
		case folder == nil:
			l.Items = append(l.Items, item)
		case !slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(folder, other) }):
			l.walk(item.Path, item.Name, append(above, folder))
		}
	}
}

// asFolder returns nil unless the entry is a folder or a link to one.
func asFolder(entry fs.DirEntry, path string) fs.FileInfo {
	if entry.Type().IsRegular() {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return info
	}
	return nil
}
