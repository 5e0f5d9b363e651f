package regioncap_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap"
	"regioncap/internal/testkit"
)

func TestAnotherModuleCanUseIt(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a module, which may download others")
	}
	module := t.TempDir()
	require.NoError(t, os.CopyFS(module, os.DirFS("testdata/consumer")))
	in := func(dir string, words ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), words[0], words[1:]...)
		command.Dir, command.Stderr = dir, t.Output()
		output, err := command.Output()
		require.NoError(t, err, words)
		return string(output)
	}
	in(module, "go", "mod", "init", "example.com/consumer")
	in(module, "go", "mod", "edit", "-replace", "regioncap="+testkit.Path())
	in(module, "go", "mod", "tidy")

	// Standard error is included, because the library must print nothing of its own.
	in(module, "go", "build")
	printed, err := exec.CommandContext(t.Context(), filepath.Join(module, "consumer"), tiny.Captioner, tiny.Detector, tinyPhotos[0]).CombinedOutput()
	require.NoError(t, err, string(printed))
	want, err := openEngine(t, tiny).Caption(t.Context(), anyPhoto, regioncap.CaptionOptions{Parts: 2})
	require.NoError(t, err)
	assert.Equal(t, want.Text+"\n", string(printed))

	// Compiling the kernels again would take a minute. What vendoring can do to them is to leave a file out, so it is
	// enough that Go finds every package and embedded file, and the preprocessor every header.
	in(module, "go", "mod", "vendor")
	const sources = `{{if .Module}}{{range .CFiles}}cc {{$.Dir}}/{{.}}{{"\n"}}{{end}}{{range .CXXFiles}}c++ {{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`
	native := in(module, "go", "list", "-mod=vendor", "-deps", "-f", sources)
	require.Contains(t, native, filepath.Join("vendor", "regioncap", "kernels"))
	for line := range strings.Lines(native) {
		compiler, source, _ := strings.Cut(strings.TrimSpace(line), " ")
		in(module, compiler, "-M", "-I", filepath.Join("vendor", "regioncap", "kernels"), source)
	}
}
