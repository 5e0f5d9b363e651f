package parts

import (
	"slices"

	"regioncap/trope"
)

// Among is Run for a detector that has named and described its regions itself, so that TROPE takes them as they are.
func (q *Query) Among(regions []trope.Region) trope.Result {
	if q.subject != nil {
		regions = slices.DeleteFunc(slices.Clone(regions), func(r trope.Region) bool {
			return r.Box.Inside(*q.subject) <= trope.DefaultThreshold
		})
	}
	return q.caption.Enrich(regions)
}
