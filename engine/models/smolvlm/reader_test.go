package smolvlm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap/engine"
	"regioncap/engine/box"
	"regioncap/engine/search"
	"regioncap/internal/testkit"
)

func TestAReaderOfTheWholePhotoAnswersAsASessionDoes(t *testing.T) {
	m := load(t, engine.Float32, testkit.Path("testdata", "tiny-smolvlm"))
	photo := testkit.Photo(t, testkit.Path("testdata", "photos", "landscape.png"))
	tiles, err := m.Prepare(photo, false)
	require.NoError(t, err)
	features, err := m.Encode(tiles)
	require.NoError(t, err)
	session := m.NewSession()
	prompt := session.Show(m.Prompt(tiles, "What is it?", " A"), features[0])
	logProbs, err := search.Score(session, prompt, [][]int32{m.Tokens(" dog")})
	require.NoError(t, err)
	var want float32
	for _, logProb := range logProbs[0] {
		want += logProb
	}
	var greedy search.Result
	search.Generate(session, []search.Request{request(t, m, prompt, 1, 2, &greedy)})

	patches, err := m.EncodePatches(tiles, photo.Original)
	require.NoError(t, err)
	whole, corner := box.Box{X2: float32(photo.Width), Y2: float32(photo.Height)}, box.Box{X2: 10, Y2: 10}
	require.NoError(t, patches.Read(t.Context(), func(r *Reader) error {
		for region, same := range map[box.Box]bool{whole: true, corner: false} {
			got, err := r.Likelihoods(region, "What is it?", " A", []string{" cat", " dog"})
			require.NoError(t, err)
			assert.Equal(t, same, max(got[1]-want, want-got[1]) < 1e-3, "%v against %v", got[1], want)
		}
		rest, err := r.Continue([]box.Box{whole, whole}, "What is it?", " A", func(string) bool { return true })
		require.NoError(t, err)
		first := m.Text(greedy.Tokens[0])
		assert.True(t, strings.HasPrefix(rest, m.Text(greedy.Tokens...)), "%q", rest)

		rest, err = r.Continue([]box.Box{whole}, "What is it?", " A", func(rest string) bool { return !strings.HasPrefix(rest, first) })
		assert.False(t, strings.HasPrefix(rest, first))
		return err
	}))
}

func TestConsensusPrefersWhatAllFindLikely(t *testing.T) {
	ranked := func(tokens ...int32) (outcome search.Outcome) {
		for i, token := range tokens {
			outcome.Best = append(outcome.Best, search.Candidate{Token: token, LogProb: -float32(i)})
		}
		return outcome
	}
	assert.Equal(t, []int32{2, 1, 4, 3, 5}, consensus([]search.Outcome{ranked(1, 2, 3), ranked(4, 2, 5)}))
}
