package refcap

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func captionOf(t *testing.T, p *Photo, text, rest string, feed Feed) string {
	t.Helper()
	referent, err := p.Ground(text, nil)
	require.NoError(t, err)
	caption, _, err := p.Describe(*referent, &speaker{rest: rest}, Options{Depth: 2, Feed: feed})
	require.NoError(t, err)
	return caption
}

func TestTripletsGiveACaptionWhatItLacks(t *testing.T) {
	p := scene(t, ride...)
	for feed, want := range map[Feed]string{
		AllTerms:    "A red car is parked on the grass.",
		NoPredicate: "A red car is parked with the grass.",
		NoSubject:   "A red thing is parked on the grass.",
		NoTriplets:  "A car is parked on the ground.",
	} {
		assert.Equal(t, want, captionOf(t, p, "car", " is parked on the ground.", feed))
	}
	assert.Equal(t, "A car is parked on red grass next to a horse.", captionOf(t, p, "car", " is parked on red grass.", AllTerms))
}

func TestThingsOfOneKindGetCaptionsThatTellThemApart(t *testing.T) {
	p := scene(t, thing{"zebra", at(0, 200, 230, 300)}, thing{"zebra", at(250, 200, 230, 300)},
		thing{"zebra", at(500, 200, 230, 300)}, thing{"zebra", at(750, 200, 230, 300)})
	for text, want := range map[string]string{
		"left zebra":                  "A zebra is grazing, on the left.",
		"second zebra from the left":  "A zebra is grazing, second from the left.",
		"second zebra from the right": "A zebra is grazing, second from the right.",
		"right zebra":                 "A zebra is grazing, on the right.",
	} {
		assert.Equal(t, want, captionOf(t, p, text, " is grazing.", NoTriplets))
	}
}

func TestLongAndUnfinishedSentencesLoseWholePhrases(t *testing.T) {
	p := scene(t, thing{"table", at(0, 200, 600, 300)})
	for rest, want := range map[string]string{
		" is in front of a wall with a large old clock on it and a door.": "A table is in front of a wall.",
		" is in a room with a":     "A table is in a room.",
		" is in a room. It is old": "A table is in a room.",
		"":                         "A table.",
	} {
		assert.Equal(t, want, captionOf(t, p, "table", rest, AllTerms))
	}
}

func TestTheReferentStaysTheOnlySubject(t *testing.T) {
	for rest, want := range map[string]bool{
		" is": true, " standing": true, " with a": true, " is behind another train": true, " is on a track.": true,
		" station": false, " and": false, "s": false, ",": false, " is on a track,": false, " is on a.": false,
		" is present": false, " is on a train": false, " with a door and a door": false,
	} {
		assert.Equal(t, want, allowed("train", rest), rest)
	}
}
