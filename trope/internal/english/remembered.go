package english

import (
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
)

// remembered keeps a slow function's latest results, for texts of up to longest bytes.
func remembered[T any](longest int, compute func(text string) T) func(string) T {
	known, _ := lru.New[string, T](4096) // it fails only for a size under 1
	return func(text string) T {
		result, ok := known.Get(text)
		if ok {
			return result
		}
		text = strings.Clone(text) // or a word would keep its whole caption alive
		if result = compute(text); len(text) <= longest {
			known.Add(text, result)
		}
		return result
	}
}
