package tokenizer

import "container/heap"

type pair struct{ left, right int32 }

// rule says when a pair of tokens merges, and into what.
type rule struct{ rank, merged int32 }

// merger applies the rules to one word after another. The word is a linked list
// and its possible merges a heap, so n bytes take O(n log n).
type merger struct {
	rules   map[pair]rule
	symbols []symbol
	queue   candidates
}

// symbol is a token in the word. Its id is none once its left neighbour has absorbed it.
type symbol struct {
	id             int32
	previous, next int
}

// merge merges ids in place, and returns how many are left.
func (m *merger) merge(ids []int32) int {
	if len(ids) < 2 {
		return len(ids)
	}
	m.symbols = m.symbols[:0]
	for i, id := range ids {
		m.symbols = append(m.symbols, symbol{id: id, previous: i - 1, next: i + 1})
	}
	m.symbols[len(ids)-1].next = none
	for i := range ids {
		m.offer(i)
	}

	for len(m.queue) > 0 {
		best := heap.Pop(&m.queue).(candidate)
		if current, ok := m.ruleAt(best.position); !ok || current != best.rule {
			continue // An earlier merge took one of the two.
		}
		left := &m.symbols[best.position]
		right := &m.symbols[left.next]
		left.id, left.next, right.id = best.merged, right.next, none
		if left.next != none {
			m.symbols[left.next].previous = best.position
		}
		m.offer(left.previous)
		m.offer(best.position)
	}

	count := 0
	for i := 0; i != none; i = m.symbols[i].next {
		ids[count] = m.symbols[i].id
		count++
	}
	return count
}

// ruleAt returns the rule for the symbol at position and the one after it.
func (m *merger) ruleAt(position int) (rule, bool) {
	if position == none || m.symbols[position].next == none {
		return rule{}, false
	}
	left := m.symbols[position]
	r, ok := m.rules[pair{left.id, m.symbols[left.next].id}]
	return r, ok
}

func (m *merger) offer(position int) {
	if r, ok := m.ruleAt(position); ok {
		heap.Push(&m.queue, candidate{r, position})
	}
}

type candidate struct {
	rule
	position int
}

// candidates is a heap whose first merge has the lowest rank, and is the leftmost of that rank.
type candidates []candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c *candidates) Push(x any)   { *c = append(*c, x.(candidate)) }

func (c candidates) Less(i, j int) bool {
	return c[i].rank < c[j].rank || c[i].rank == c[j].rank && c[i].position < c[j].position
}

func (c *candidates) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}
