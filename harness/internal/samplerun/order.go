package samplerun

import (
	"slices"

	"github.com/rehearse/rehearse/harness/internal/printed"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/sample"
)

// orders finds the reply that a printed sequence came from, to learn whether its order is arbitrary.
type orders struct {
	*reading
	// sources are made when first needed.
	sources []source
	// inDoubt holds the calls whose order may or may not be the one that was printed.
	inDoubt []int
}

// A source is a reply with several members, or all the pages of a scan.
type source struct {
	call      int
	unordered bool
	// members lists for each word the members that have it, and spaced those of several words.
	members map[string][]int
	spaced  map[int]bool
	size    int
}

func (s *source) add(members []reply.Value) {
	for _, member := range members {
		for v := range member.Walk() {
			words := printed.Words(v.Text)
			if s.spaced[s.size] = s.spaced[s.size] || len(words) > 1; len(words) != 1 || words[0] != v.Text {
				words = append(words, v.Text)
			}
			for _, word := range words {
				if known := s.members[word]; word != "" && (known == nil || known[len(known)-1] != s.size) {
					s.members[word] = append(known, s.size)
				}
			}
		}
		s.size++
	}
}

func (o *orders) index() {
	o.sources = []source{}
	walk := -1 // the source of the scan in progress
	for i, c := range o.calls {
		collections, isPart := c.Unordered()
		if isPart && walk >= 0 && c.Args[c.Command.Scan.Cursor] != "0" {
			o.sources[walk].add(collections[0])
			continue
		}
		unordered := collections != nil
		if !unordered && len(c.Got.Items) > 1 {
			collections = [][]reply.Value{c.Got.Items}
		}
		for _, members := range collections {
			s := source{call: i, unordered: unordered, members: map[string][]int{}, spaced: map[int]bool{}}
			if s.add(members); isPart {
				walk = len(o.sources)
			}
			o.sources = append(o.sources, s)
		}
	}
}

// places gives each item a member of its own, or -1 if it shows none. It is nil unless two do.
func (s *source) places(items [][]string) []int {
	places, taken, found := make([]int, len(items)), map[int]bool{}, 0
	for i, words := range items {
		places[i] = -1
		shows := false
		for _, word := range words {
			members := s.members[word]
			shows = shows || members != nil
			if at := slices.IndexFunc(members, func(m int) bool { return !taken[m] || s.spaced[m] && len(words) == 1 && i > 0 && places[i-1] == m }); at >= 0 {
				if places[i] = members[at]; !taken[members[at]] {
					found++
				}
				taken[members[at]] = true
				break
			}
		}
		if shows && places[i] < 0 {
			return nil
		}
	}
	if found < 2 {
		return nil
	}
	return places
}

func inOwnOrder(places []int) bool {
	return slices.IsSorted(slices.DeleteFunc(slices.Clone(places), func(place int) bool { return place < 0 }))
}

var sorts = compiled(`\b(?:sorted|sort|toSorted|sort_by|Sort\w*|Sorted)\s*[(.{]|\.sort\b`)

// at returns the Order for something shown.
func (o *orders) at(c *sample.Claim, s shown) printed.Order {
	return func(items [][]string) []bool {
		if c.AnyOrder && len(items) == lineCount(s.text) {
			return slices.Repeat([]bool{true}, len(items))
		}
		if o.sources == nil {
			o.index()
		}
		free, places := o.origin(items, o.callsBefore(s.last))
		if free == nil || o.sortsSince(free.call, c, s) {
			return nil
		}
		movable := make([]bool, len(items))
		for i, place := range places {
			movable[i] = place >= 0
		}
		return movable
	}
}

// origin returns the unordered source of the items among the first calls, or nil.
// Of the latest sources that hold the most of them, one that has them in the
// printed order is where they came from.
func (o *orders) origin(items [][]string, calls int) (free *source, places []int) {
	const mostTried = 200
	most, batch, ordered, tried := 0, 0, false, 0
	for i := len(o.sources) - 1; i >= 0 && tried < mostTried; i-- {
		s := &o.sources[i]
		if s.call >= calls {
			continue
		}
		tried++
		own, count := s.places(items), 0
		for _, place := range own {
			if place >= 0 {
				count++
			}
		}
		if count > most {
			most, batch, free, ordered = count, o.calls[s.call].offset, nil, false
		}
		switch {
		case count == 0 || count < most || o.calls[s.call].offset != batch:
		case !s.unordered:
			ordered = ordered || inOwnOrder(own)
		case free == nil:
			free, places = s, own
		}
	}
	if free != nil && ordered {
		if inOwnOrder(places) { // the next run tells them apart
			o.inDoubt = append(o.inDoubt, free.call)
		}
		return nil, nil
	}
	return free, places
}

// sortsSince reports whether the code between a call and something shown puts things in order itself.
func (o *orders) sortsSince(call int, c *sample.Claim, s shown) bool {
	from := 1
	for at := s.first - 1; at >= 0; at-- {
		if record := &o.records[at]; record.Offset < o.calls[call].offset && len(record.Places) > 0 {
			if from = record.Places[0] + 1; from > c.From { // in a loop, or in another function
				from = c.From
			}
			break
		}
	}
	code := o.Code(from, c.To)
	if s.last < len(o.records) {
		for _, place := range o.records[s.last].Places {
			code += o.Code(place, place)
		}
	}
	return sorts().MatchString(code)
}
