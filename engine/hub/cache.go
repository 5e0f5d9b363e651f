package hub

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// The umask alone decides who may use the cache, so that a group can share one.
const (
	folderMode = 0o777
	fileMode   = 0o666
)

// cache is one model's share of the Hugging Face cache:
//
//	models--owner--name/blobs/ETAG              the bytes of a file
//	models--owner--name/snapshots/COMMIT/FILE   a relative link to its blob
//	models--owner--name/refs/REVISION           the commit of a branch or tag
//	models--owner--name/.no_exist/COMMIT/FILE   a note that the commit lacks the file
//	.locks/models--owner--name/ETAG.lock        held while the blob is written
type cache struct{ root, locks string }

func newCache(folder, repo string) cache {
	model := "models--" + strings.ReplaceAll(repo, "/", "--")
	return cache{root: filepath.Join(folder, model), locks: filepath.Join(folder, ".locks", model)}
}

func (c cache) blob(etag string) string       { return filepath.Join(c.root, "blobs", etag) }
func (c cache) snapshot(commit string) string { return filepath.Join(c.root, "snapshots", commit) }
func (c cache) ref(revision string) string    { return filepath.Join(c.root, "refs", revision) }
func (c cache) absence(commit, file string) string {
	return filepath.Join(c.root, ".no_exist", commit, file)
}

// commit returns the commit that revision stands for, or "" if the cache does not know.
func (c cache) commit(revision string) string {
	if commitPattern.MatchString(revision) {
		return revision
	}
	if commit, err := os.ReadFile(c.ref(revision)); err == nil && commitPattern.Match(commit) {
		return string(commit)
	}
	return ""
}

// storeBlob has fill write the blob, unless it is there or another process writes it first.
// The blob appears whole or not at all.
func (c cache) storeBlob(ctx context.Context, etag string, fill func(io.Writer) error) error {
	blob := c.blob(etag)
	lock := flock.New(filepath.Join(c.locks, etag+".lock"), flock.SetPermissions(fileMode))
	if err := errors.Join(makeParent(blob), makeParent(lock.Path())); err != nil {
		return err
	}
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if isFile(blob) {
		return nil
	}

	// The name is fixed, so that what a killed process leaves is reclaimed by the next.
	partial, err := os.OpenFile(blob+".incomplete", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, fileMode)
	if err != nil {
		return err
	}
	if err = fill(partial); err == nil {
		err = partial.Sync()
	}
	if err := errors.Join(err, partial.Close()); err != nil {
		return errors.Join(err, os.Remove(partial.Name()))
	}
	return os.Rename(partial.Name(), blob)
}

func (c cache) link(commit, file, etag string) error {
	link := filepath.Join(c.snapshot(commit), file)
	target, err := filepath.Rel(filepath.Dir(link), c.blob(etag))
	if err != nil {
		return err
	}
	if err := makeParent(link); err != nil {
		return err
	}
	return renameio.Symlink(target, link)
}

func writeFile(path, content string) error {
	if err := makeParent(path); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(content), fileMode)
}

func makeParent(path string) error { return os.MkdirAll(filepath.Dir(path), folderMode) }
