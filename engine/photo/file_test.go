package photo

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadFileReturnsTheBytes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.jpg")
	for _, want := range [][]byte{{}, fixture(t, "lossy.webp")} {
		require.NoError(t, os.WriteFile(path, want, 0o600))
		got, err := ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestReadFileRefusesByName(t *testing.T) {
	dir := t.TempDir()
	pipe, huge := filepath.Join(dir, "pipe.jpg"), filepath.Join(dir, "huge.jpg")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	require.NoError(t, os.WriteFile(huge, nil, 0o600))
	require.NoError(t, os.Truncate(huge, MaxFileBytes+1))
	for path, want := range map[string]error{
		pipe: ErrNotRegular, dir: ErrNotRegular, huge: ErrTooLarge, filepath.Join(dir, "missing.jpg"): fs.ErrNotExist,
	} {
		_, err := ReadFile(path)
		require.ErrorIs(t, err, want)
		assert.ErrorContains(t, err, path)
	}
}

func TestHasExtension(t *testing.T) {
	for _, name := range []string{"a.jpg", "Y.JPG", "x/a.b.JpEg", "a.png", "a.webp", "a.tif", "a.bmp", "a.gif", "a.avif", "a.HEIC"} {
		assert.True(t, HasExtension(name), name)
	}
	for _, name := range []string{"", "jpg", "a.zip", "a.jpg.txt", "a.jpg/b"} {
		assert.False(t, HasExtension(name), name)
	}
}
