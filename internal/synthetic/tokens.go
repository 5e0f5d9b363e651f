package synthetic

import (
	"strconv"
	"strings"
)

// chatTokens are the last of the captioner's vocabulary.
var chatTokens = []string{"<image>", "<|im_start|>", "<fake_token_around_image>", "<global-img>", "<end_of_utterance>"}

// promptPieces are one token each in SmolVLM's own vocabulary, so that the prompt has its real length. Ġ is a space.
const promptPieces = "User Describe Ġthe Ġimage Ġin Ġone Ġshort Ġsentence Ass istant ĠA Ġphoto Ġof"

type vocabulary map[string]int

func (v vocabulary) add(token string) (isNew bool) {
	if _, known := v[token]; known {
		return false
	}
	v[token] = len(v)
	return true
}

// addBytes adds the 256 characters that byte-level tokenizers write bytes as: the printable ones, and stand-ins.
func (v vocabulary) addBytes(suffix string) {
	for character := rune('!'); character < 0x144; character++ {
		if character <= '~' || character >= 0xa1 && character != 0xad {
			v.add(string(character) + suffix)
		}
	}
}

func chatTokenizer(size int) object {
	v, merges := vocabulary{}, []string{}
	v.addBytes("")
	for piece := range strings.FieldsSeq(promptPieces) {
		for at, letter := range piece {
			if v.add(piece[:at] + string(letter)) {
				merges = append(merges, piece[:at]+" "+string(letter))
			}
		}
	}
	for len(v) < size-len(chatTokens) {
		v.add("word" + strconv.Itoa(len(v)))
	}
	var added []object
	for i, token := range chatTokens {
		added = append(added, object{
			"id": len(v) + i, "content": token, "special": true, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
		})
	}
	return object{
		"model":         object{"type": "BPE", "vocab": v, "merges": merges},
		"pre_tokenizer": object{"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true},
		"added_tokens":  added,
	}
}

func labelVocabulary() vocabulary {
	v := vocabulary{}
	v.addBytes("")
	v.addBytes("</w>")
	v.add("<|startoftext|>")
	v.add("<|endoftext|>")
	return v
}
