package tokenizer

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A splitter cuts text into smaller pieces.
type splitter func(text string) iter.Seq[string]

// then returns the splitter that cuts each piece of s again with next.
func (s splitter) then(next splitter) splitter {
	return func(text string) iter.Seq[string] {
		return func(yield func(string) bool) {
			for outer := range s(text) {
				for piece := range next(outer) {
					if !yield(piece) {
						return
					}
				}
			}
		}
	}
}

// splitBy returns the splitter that keeps cutting off the first length(text) bytes.
func splitBy(length func(text string) int) splitter {
	return func(text string) iter.Seq[string] {
		return func(yield func(string) bool) {
			for rest := text; rest != ""; {
				n := length(rest)
				if !yield(rest[:n]) {
					return
				}
				rest = rest[n:]
			}
		}
	}
}

var (
	gpt2Words        = splitBy(gpt2WordLength)
	singleDigitWords = splitBy(digitOrRestLength).then(gpt2Words)
	// CLIP's pattern is GPT-2's, with single digits and without the spaces.
	clipWords = splitter(clipFields).then(singleDigitWords)
)

func clipFields(text string) iter.Seq[string] {
	// U+0130 is the one letter whose lower case is two characters.
	text = strings.ReplaceAll(norm.NFC.String(text), "\u0130", "i\u0307")
	return strings.FieldsSeq(strings.ToLower(text))
}

// digitOrRestLength measures one digit, or else the text before the first.
func digitOrRestLength(text string) int {
	if first, size := utf8.DecodeRuneInString(text); unicode.IsNumber(first) {
		return size
	}
	return runLength(text, func(r rune) bool { return !unicode.IsNumber(r) })
}

var contractions = []string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}

// gpt2WordLength measures the first match of GPT-2's pattern, whose look-ahead package regexp lacks:
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
func gpt2WordLength(text string) int {
	for _, contraction := range contractions {
		if strings.HasPrefix(text, contraction) {
			return len(contraction)
		}
	}
	word := strings.TrimPrefix(text, " ")
	first, _ := utf8.DecodeRuneInString(word)
	for _, class := range []func(rune) bool{unicode.IsLetter, unicode.IsNumber, isSymbol} {
		if word != "" && class(first) {
			return len(text) - len(word) + runLength(word, class)
		}
	}
	spaces := runLength(text, unicode.IsSpace)
	if _, last := utf8.DecodeLastRuneInString(text[:spaces]); last < spaces && spaces < len(text) {
		return spaces - last // The last space may start the next word.
	}
	return spaces
}

func isSymbol(r rune) bool {
	return !unicode.IsSpace(r) && !unicode.IsLetter(r) && !unicode.IsNumber(r)
}

func runLength(text string, class func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, class))
}
