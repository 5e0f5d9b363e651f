package hub

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// python prepares a script that can use huggingface_hub, or skips the test.
func python(t *testing.T, script string) *exec.Cmd {
	t.Helper()
	if exec.CommandContext(t.Context(), "python3", "-c", "import huggingface_hub").Run() != nil {
		t.Skip("needs a python3 with huggingface_hub")
	}
	command := exec.CommandContext(t.Context(), "python3", "-c", "from huggingface_hub import hf_hub_download, scan_cache_dir\n"+script)
	command.Env = append(os.Environ(), "HF_HUB_DISABLE_TELEMETRY=1", "HF_HUB_DISABLE_XET=1")
	command.Stderr = t.Output()
	return command
}

func TestHuggingFaceHubReadsOurCache(t *testing.T) {
	newFakeHub(t)
	dir, err := Client{}.Fetch(t.Context(), testModel, "config.json", weightsFile)
	require.NoError(t, err)
	output, err := python(t, `
print(hf_hub_download("acme/tiny", "model.safetensors", local_files_only=True))
scan = scan_cache_dir()
print(scan.warnings, [(repo.repo_id, repo.nb_files, list(repo.refs)) for repo in scan.repos])
`).Output()
	require.NoError(t, err)
	assert.Equal(t, dir+"/model.safetensors\n[] [('acme/tiny', 2, ['main'])]\n", string(output))
}

func TestWeReadHuggingFaceHubsCache(t *testing.T) {
	f := newFakeHub(t)
	output, err := python(t, `
import contextlib, os
with contextlib.suppress(Exception):
    hf_hub_download("acme/tiny", "optional.json")
hf_hub_download("acme/tiny", "config.json")
print(os.path.dirname(hf_hub_download("acme/tiny", "model.safetensors")))
`).Output()
	require.NoError(t, err)
	f.takeRequests()
	dir, err := Client{}.Fetch(t.Context(), testModel, "config.json", weightsFile)
	require.NoError(t, err)
	assert.Equal(t, strings.TrimSpace(string(output)), dir)
	_, err = Client{}.Fetch(t.Context(), testModel, "optional.json")
	require.ErrorIs(t, err, errNoSuchFile)
	assert.Empty(t, f.takeRequests())
}

func TestWeWaitForHuggingFaceHubsDownload(t *testing.T) {
	f := newFakeHub(t)
	command := python(t, `hf_hub_download("acme/tiny", "model.safetensors")`)
	started, finish := make(chan struct{}), make(chan struct{})
	f.onDownload(func(w http.ResponseWriter, r *http.Request) {
		close(started)
		select {
		case <-finish:
			sendPart(w, 0, len(testWeights))
		case <-r.Context().Done():
		}
	})
	exited := make(chan error, 1)
	go func() { exited <- command.Run() }()
	select {
	case <-started:
	case err := <-exited:
		t.Fatalf("huggingface_hub ended before its download: %v", err)
	}
	f.takeRequests()
	fetchBehindALock(t, f)
	close(finish)
	assert.NoError(t, <-exited)
}
