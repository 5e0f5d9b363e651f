package tokenizer

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"regioncap/engine/hub"
)

func TestMain(m *testing.M) {
	// Every run tries the same cases, unless -rapid.seed asks for others.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func fetch(t testing.TB, model string, files ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("downloads from Hugging Face")
	}
	dir, err := hub.Client{}.Fetch(t.Context(), model, files...)
	require.NoError(t, err)
	return dir
}

func smolVLM(t testing.TB) *Tokenizer {
	t.Helper()
	tokenizer, err := LoadByteLevel(filepath.Join(fetch(t, hub.DefaultCaptioner, "tokenizer.json"), "tokenizer.json"))
	require.NoError(t, err)
	return tokenizer
}

func clip(t testing.TB) *Tokenizer {
	t.Helper()
	dir := fetch(t, hub.DefaultDetector, "vocab.json", "merges.txt")
	tokenizer, err := LoadCLIP(filepath.Join(dir, "vocab.json"), filepath.Join(dir, "merges.txt"))
	require.NoError(t, err)
	return tokenizer
}

var realTokenizers = map[string]func(testing.TB) *Tokenizer{"smolvlm": smolVLM, "clip": clip}

// The fixture comes from scripts/fixtures/tokens.py. Its cases run at once, for the race detector.
func TestIDsAreHuggingFaces(t *testing.T) {
	data, err := os.ReadFile("testdata/tokens.json")
	require.NoError(t, err)
	var fixture map[string][]struct {
		Text, Decoded string
		IDs           []int32
	}
	require.NoError(t, json.Unmarshal(data, &fixture))
	for name, load := range realTokenizers {
		tokenizer := load(t)
		require.NotEmpty(t, fixture[name])
		var group sync.WaitGroup
		for _, c := range fixture[name] {
			group.Go(func() {
				assert.Equal(t, c.IDs, append([]int32{}, tokenizer.Encode(c.Text)...), "%s: %q", name, c.Text)
				assert.Equal(t, c.Decoded, tokenizer.Decode(c.IDs), name)
			})
		}
		group.Wait()
	}
}

func TestSpecialTokens(t *testing.T) {
	for _, c := range []struct {
		tokenizer *Tokenizer
		size      int
		special   map[string]int32
	}{
		{smolVLM(t), 49280, map[string]int32{"<|im_start|>": 1, "<image>": 49190, "<end_of_utterance>": 49279}},
		{clip(t), 49408, map[string]int32{"<|startoftext|>": 49406, "<|endoftext|>": 49407}},
	} {
		assert.Equal(t, c.size, c.tokenizer.Size())
		for token, want := range c.special {
			id, ok := c.tokenizer.ID(token)
			require.True(t, ok, token)
			assert.Equal(t, want, id)
			assert.NotContains(t, c.tokenizer.Encode(token), id)
			assert.Equal(t, "bird", c.tokenizer.Decode(append(c.tokenizer.Encode("bird"), id, -1, int32(c.size))))
		}
		_, ok := c.tokenizer.ID("<no such token>")
		assert.False(t, ok)
	}
}

func TestDecodingUndoesEncoding(t *testing.T) {
	tokenizer := smolVLM(t)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[\s\x{20}-\x{1FFFF}]*`).Draw(t, "text")
		assert.Equal(t, text, tokenizer.Decode(tokenizer.Encode(text)))
	})
}

func TestAnyIDsDecodeToValidText(t *testing.T) {
	tokenizer := smolVLM(t)
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOf(rapid.Int32Range(-5, 60_000)).Draw(t, "ids")
		assert.True(t, utf8.ValidString(tokenizer.Decode(ids)))
	})
}

func TestInvalidBytesCountAsReplacementCharacters(t *testing.T) {
	for name, load := range realTokenizers {
		tokenizer := load(t)
		assert.Equal(t, tokenizer.Encode("a\ufffd\ufffdb \ufffd"), tokenizer.Encode("a\xff\xffb \xe9\xb3"), name)
	}
}

// Quadratic work on these would outlast the test's timeout.
func TestMegabyteWords(t *testing.T) {
	tokenizer := smolVLM(t)
	for _, unit := range []string{"ab", " ", "1"} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		assert.Equal(t, text, tokenizer.Decode(tokenizer.Encode(text)))
	}
}

func BenchmarkLoad(b *testing.B) {
	for name, load := range realTokenizers {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				load(b)
			}
		})
	}
}
