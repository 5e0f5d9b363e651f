package dataset

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path"
	"strings"
	"syscall"

	"regioncap/engine/photo"
)

// Member is a photo in a WebDataset shard.
type Member struct {
	// Name is its path in the shard, which may be anything, and Key is that up to the first dot of its last element.
	Name, Key    string
	offset, size int64
}

// IsShard reports whether the item is a .tar file that is yet to be unpacked.
func (i Item) IsShard() bool { return i.Member == nil && strings.EqualFold(path.Ext(i.Path), ".tar") }

// Unpack replaces each shard by its photos, named "shard/member". A damaged shard gives the photos before the damage,
// and then itself with an error.
func Unpack(items iter.Seq[Item]) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for item := range items {
			if item.IsShard() && item.Err == nil {
				if item.Err = unpack(item, yield); errors.Is(item.Err, errEnough) {
					return
				} else if item.Err == nil {
					continue
				}
			}
			if !yield(item) {
				return
			}
		}
	}
}

var errEnough = errors.New("no more items are wanted")

// unpack reads only headers, and leaves each photo's bytes until its turn comes.
func unpack(shard Item, yield func(Item) bool) error {
	file, err := os.OpenFile(shard.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would wait for a writer
	if err != nil {
		return err
	}
	defer file.Close()
	archive, repeats := tar.NewReader(file), map[string]int{}
	for end := int64(0); ; {
		header, err := archive.Next()
		offset, seekErr := file.Seek(0, io.SeekCurrent)
		switch {
		case seekErr != nil:
			return seekErr
		case errors.Is(err, io.EOF) && offset >= end+tarBlock:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("the shard is cut off: it lacks a tar file's end")
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // names are never used as paths unchecked
			return fmt.Errorf("the shard is damaged, or is not a plain tar file: %w", err)
		}
		end = offset + header.Size
		name := asText(strings.TrimPrefix(header.Name, "./"))
		dir, base := path.Split(name)
		if header.Typeflag == tar.TypeDir || strings.HasPrefix(base, ".") || !photo.HasExtension(base) {
			continue
		}
		stem, _, _ := strings.Cut(base, ".")
		item := Item{Name: shard.Name + "/" + name, Path: shard.Path, Member: &Member{name, dir + stem, offset, header.Size}}
		if repeats[name]++; repeats[name] > 1 {
			item.Name += fmt.Sprintf(" (%d)", repeats[name])
		}
		if header.Typeflag != tar.TypeReg {
			item.Err = photo.ErrNotRegular
		}
		if !yield(item) {
			return errEnough
		}
	}
}

const tarBlock = 512

func (m *Member) read(shard string) ([]byte, error) {
	if m.size > photo.MaxFileBytes {
		return nil, fmt.Errorf("%w: it has %d bytes, and the limit is %d", photo.ErrTooLarge, m.size, photo.MaxFileBytes)
	}
	file, err := os.Open(shard)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, m.size)
	if _, err = file.ReadAt(data, m.offset); errors.Is(err, io.EOF) {
		err = errors.New("the shard ends in the middle of this photo")
	}
	return data, err
}
