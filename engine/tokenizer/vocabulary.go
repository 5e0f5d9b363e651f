package tokenizer

import (
	"errors"
	"fmt"
	"unicode"

	"github.com/tidwall/gjson"
)

const (
	// none stands where there is no token, or no position.
	none = -1
	// maxID keeps a damaged file from sizing the tables. Real ids stay under 300,000.
	maxID = 1 << 22
	// usualSize is room for the vocabularies of SmolVLM and CLIP, which then load without rehashing.
	usualSize = 50_000
)

// vocabulary holds the tokens, spelled in the byte alphabet, and the merges that build them.
type vocabulary struct {
	ids        map[string]int32
	tokens     []string // By id.
	special    map[int32]bool
	merges     map[pair]rule
	lastMerged int32
}

// newVocabulary reads a JSON object of tokens and their ids.
func newVocabulary(object gjson.Result) (*vocabulary, error) {
	if !object.IsObject() {
		return nil, errors.New("it holds no vocabulary")
	}
	v := &vocabulary{
		ids:     make(map[string]int32, usualSize),
		tokens:  make([]string, 0, usualSize),
		special: map[int32]bool{},
		merges:  make(map[pair]rule, usualSize),
	}
	for token, id := range object.ForEach {
		if err := v.addToken(token.Str, id); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (v *vocabulary) addToken(token string, number gjson.Result) error {
	if number.Type != gjson.Number || number.Num < 0 || number.Num > maxID {
		return fmt.Errorf("the id of token %q is not a number from 0 to %d", token, maxID)
	}
	id := int32(number.Num)
	if missing := int(id) + 1 - len(v.tokens); missing > 0 {
		v.tokens = append(v.tokens, make([]string, missing)...)
	}
	v.ids[token], v.tokens[id] = id, token
	return nil
}

// addMerge adds the rule that joins two tokens. Lower ranks apply first.
func (v *vocabulary) addMerge(rank int, left, right string) error {
	leftID, hasLeft := v.ids[left]
	rightID, hasRight := v.ids[right]
	merged, hasMerged := v.mergedID(left + right)
	if !hasLeft || !hasRight || !hasMerged {
		return fmt.Errorf("the merge of %q and %q needs a token that the vocabulary lacks", left, right)
	}
	v.merges[pair{leftID, rightID}] = rule{rank: int32(rank), merged: merged}
	return nil
}

// mergedID is the id of the token that the next merge makes. Training numbers
// tokens in the order of their merges, which spares the slowest look-up of a load.
func (v *vocabulary) mergedID(token string) (id int32, ok bool) {
	id, ok = v.lastMerged+1, true
	if int(id) >= len(v.tokens) || v.tokens[id] != token {
		id, ok = v.ids[token]
	}
	v.lastMerged = id
	return id, ok
}

// byteIDs returns the token of each byte when suffix follows it, or none.
func (v *vocabulary) byteIDs(suffix string) (ids [256]int32) {
	for b, letter := range letters {
		id, ok := v.ids[string(letter)+suffix]
		if !ok {
			id = none
		}
		ids[b] = id
	}
	return ids
}

// letters is GPT-2's byte alphabet, and letterBytes its inverse. A byte that is
// visible in Latin-1 stands for itself, and the others take the letters from U+0100 on.
var letters, letterBytes = func() (letters [256]rune, bytes map[rune]byte) {
	bytes = make(map[rune]byte, len(letters))
	spare := rune(0x100)
	for b := range letters {
		letter := rune(b)
		if letter == ' ' || !unicode.IsPrint(letter) {
			letter = spare
			spare++
		}
		letters[b], bytes[letter] = letter, byte(b)
	}
	return letters, bytes
}()

// appendBytes appends the bytes that token spells.
func appendBytes(text []byte, token string) []byte {
	for _, letter := range token {
		text = append(text, letterBytes[letter])
	}
	return text
}
