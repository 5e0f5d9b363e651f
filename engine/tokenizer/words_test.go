package tokenizer

import (
	"slices"
	"strings"
	"testing"

	"github.com/dlclark/regexp2/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestWordsFollowThePublishedPatterns(t *testing.T) {
	pieces := []string{" ", "\n", "\u00a0", "\u200b", "'", "s", "re", "ll", "鳥", "7", "½", ".", "\ufffd", "🐦"}
	for pattern, words := range map[string]splitter{
		`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`: gpt2Words,
		`'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+`:                      clipWords,
	} {
		expression := regexp2.MustCompile(pattern)
		rapid.Check(t, func(t *rapid.T) {
			text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "pieces"), "")
			var want []string
			match, err := expression.FindStringMatch(text)
			for ; match != nil; match, err = expression.FindNextMatch(match) {
				want = append(want, match.String())
			}
			require.NoError(t, err)
			assert.Equal(t, want, slices.Collect(words(text)))
		})
	}
}
