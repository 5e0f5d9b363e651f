package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	testModel  = "acme/tiny"
	testCommit = "0123456789abcdef0123456789abcdef01234567"
	testRoot   = "models--acme--tiny"
	testConfig = "hello\n"
	// configETag is what git hash-object gives for testConfig.
	configETag = "ce013625030ba8dba906f756967f9e9ca394464a"
)

var (
	testWeights = strings.Repeat("\x01weights", 1000)
	weightsETag = fmt.Sprintf("%x", sha256.Sum256([]byte(testWeights)))
)

func TestMain(m *testing.M) {
	firstRetryWait = time.Millisecond
	m.Run()
}

// fakeHub answers as huggingface.co does: it redirects small files within its own
// host, and weights to a storage server.
type fakeHub struct {
	cache string
	files map[string]string
	// intercept sees each request first, and reports whether it has answered.
	intercept func(http.ResponseWriter, *http.Request) bool

	hub, storage *httptest.Server
	// mutex also orders set-up before the requests of another process, for the race detector.
	mutex    sync.Mutex
	requests []*http.Request
}

// newFakeHub also points the environment at the fake, and at an empty cache.
func newFakeHub(t *testing.T) *fakeHub {
	t.Helper()
	f := &fakeHub{files: map[string]string{"config.json": testConfig, weightsFile: testWeights}}
	routes := http.NewServeMux()
	routes.HandleFunc("/{owner}/{name}/resolve/{revision}/{file...}", f.resolve)
	routes.HandleFunc("/content/{file}", func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, ".safetensors") {
			w.Header().Set("X-Repo-Commit", testCommit)
			w.Header().Set("ETag", gitETag(f.files[r.PathValue("file")]))
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(f.files[r.PathValue("file")]))
	})
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mutex.Lock()
		f.requests = append(f.requests, r.Clone(r.Context()))
		f.mutex.Unlock()
		if f.intercept == nil || !f.intercept(w, r) {
			routes.ServeHTTP(w, r)
		}
	})
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.hub, f.storage = httptest.NewServer(handler), httptest.NewServer(handler)
	t.Cleanup(f.hub.Close)
	t.Cleanup(f.storage.Close)

	clearEnvironment(t)
	home := t.TempDir()
	f.cache = filepath.Join(home, "hub")
	t.Setenv("HF_HOME", home)
	t.Setenv("HF_ENDPOINT", f.hub.URL)
	return f
}

func clearEnvironment(t *testing.T) {
	t.Helper()
	for _, entry := range os.Environ() {
		key, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"HF_", "HUGGING", "TRANSFORMERS_", "XDG_CACHE_HOME"} {
			if strings.HasPrefix(key, prefix) {
				t.Setenv(key, "") // Restores it after the test.
				require.NoError(t, os.Unsetenv(key))
			}
		}
	}
}

func (f *fakeHub) resolve(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, code string) {
		w.Header().Set("X-Error-Code", code)
		w.WriteHeader(status)
	}
	if r.PathValue("owner")+"/"+r.PathValue("name") != testModel {
		refuse(http.StatusUnauthorized, "RepoNotFound")
		return
	}
	if revision := r.PathValue("revision"); revision != "main" && revision != "refs/pr/1" && revision != testCommit {
		refuse(http.StatusNotFound, "RevisionNotFound")
		return
	}
	w.Header().Set("X-Repo-Commit", testCommit)
	file := r.PathValue("file")
	content, ok := f.files[file]
	switch {
	case !ok:
		refuse(http.StatusNotFound, "EntryNotFound")
	case strings.HasSuffix(file, ".safetensors"):
		w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))))
		w.Header().Set("X-Linked-Size", strconv.Itoa(len(content)))
		http.Redirect(w, r, f.storage.URL+"/content/"+url.PathEscape(file), http.StatusFound)
	default:
		w.Header().Set("X-Linked-Etag", gitETag(content))
		http.Redirect(w, r, "/content/"+url.PathEscape(file), http.StatusTemporaryRedirect)
	}
}

// onDownload replaces the answer to each request for a file's bytes.
func (f *fakeHub) onDownload(answer http.HandlerFunc) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if isDownload(r) {
			answer(w, r)
		}
		return isDownload(r)
	}
}

func isDownload(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.HasPrefix(r.URL.Path, "/content/")
}

// takeRequests returns the requests since the last call.
func (f *fakeHub) takeRequests() []*http.Request {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	requests := f.requests
	f.requests = nil
	return requests
}

// contents maps each file under dir to its bytes, or a link to "-> target". It leaves out locks.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) == ".lock" {
			return err
		}
		key := strings.TrimPrefix(path, dir+"/")
		if entry.Type() == fs.ModeSymlink {
			target, err := os.Readlink(path)
			found[key] = "-> " + target
			return err
		}
		found[key] = read(t, path)
		return nil
	}))
	return found
}

func read(t *testing.T, elements ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elements...))
	require.NoError(t, err)
	return string(data)
}

func gitETag(content string) string {
	return fmt.Sprintf(`W/"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}
