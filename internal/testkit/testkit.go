// Package testkit finds the fixtures, models and data that tests in several packages share.
package testkit

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/hub"
	"regioncap/engine/photo"
)

// Path joins elements to the repository's root.
func Path(elements ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", filepath.Join(elements...))
}

// Optional is Path for evaluation data that is not in the repository. The test is skipped without it.
func Optional(tb testing.TB, elements ...string) string {
	tb.Helper()
	path := Path(elements...)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("needs %s", path)
	}
	return path
}

// ReadJSON decodes a fixture.
func ReadJSON[T any](tb testing.TB, path string) (value T) {
	tb.Helper()
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	require.NoError(tb, json.Unmarshal(data, &value))
	return value
}

// Photo decodes a file at its full size.
func Photo(tb testing.TB, path string) *photo.Photo {
	tb.Helper()
	data, err := photo.ReadFile(path)
	require.NoError(tb, err)
	decoded, err := photo.Decode(data, 0)
	require.NoError(tb, err)
	return decoded
}

// Device opens the CPU until the test ends. The test is skipped if it lacks the precision.
func Device(tb testing.TB, precision engine.Precision) *engine.Device {
	tb.Helper()
	device, err := engine.OpenCPU(0, precision)
	if errors.Is(err, errors.ErrUnsupported) {
		tb.Skip(err)
	}
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, device.Close()) })
	return device
}

// Model returns the folder of a real model, downloading it if need be. Short runs skip the test.
func Model(tb testing.TB, name string, files []string) string {
	tb.Helper()
	if testing.Short() {
		tb.Skip("needs a real model")
	}
	dir, err := hub.Client{}.Fetch(tb.Context(), name, files...)
	require.NoError(tb, err)
	return dir
}
