package rule

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// ranking is every row that a query can return.
type ranking struct {
	query query
	rows  []row
	// size is how many items of a reply make a row, and total is the count that led the whole reply.
	size  int
	total string
	// unfiltered is how many rows an aggregation has without its filters, if it has any.
	unfiltered int
	// rankOf holds the rank of each document of a search. An aggregation's rows show theirs.
	rankOf   map[string]string
	sortedBy []string
	picking  []reducer
	// fields is the shape of a row's names and values.
	fields *command.Shape
}

// row is a document or a group. Rows of equal rank may stand for each other.
type row struct {
	items []reply.Value
	rank  string
	taken bool
}

// partsOf finds, in a reply under either protocol, the count and the list that holds the rows from an index on.
func partsOf(v *reply.Value) (total, list *reply.Value, from int) {
	switch {
	case v.Kind == reply.Map:
		return compare.Field(v, "total_results"), compare.Field(v, "results"), 0
	case len(v.Items) > 0:
		return &v.Items[0], v, 1
	}
	return nil, nil, 0
}

// readRanking is false if the server would not run the query whole.
func readRanking(evidence reply.Value) (*ranking, bool) {
	if len(evidence.Items) < 2 {
		return nil, false
	}
	r := &ranking{size: 1}
	for _, word := range evidence.Items[0].Items {
		r.query = append(r.query, word.Text)
	}
	total, list, from := partsOf(&evidence.Items[1])
	if total == nil || list == nil {
		return nil, false
	}
	r.total, r.sortedBy = total.Text, r.query.sortedBy()
	r.readFields()
	if !r.query.aggregates() && !r.readRanks(&evidence.Items[2], len(list.Items)-from) {
		return nil, false
	}
	if r.query.aggregates() && len(evidence.Items) > 2 {
		r.unfiltered = mostRows // if the query does not run without them
		if _, all, first := partsOf(&evidence.Items[2]); all != nil {
			r.unfiltered = len(all.Items) - first
		}
	}
	for items := range slices.Chunk(list.Items[from:], r.size) {
		r.rows = append(r.rows, row{items: items, rank: r.rank(items)})
	}
	return r, true
}

func (r *ranking) readFields() {
	r.fields = &command.Shape{Rule: command.Pairs, Named: map[string]*command.Shape{"$": command.Documents}}
	for _, name := range r.query.distances() {
		r.fields.Named[name] = command.Distances
	}
	for _, each := range r.query.reducers() {
		if each.picks {
			r.picking = append(r.picking, each)
		}
		if each.function == "TOLIST" || each.function == "RANDOM_SAMPLE" || each.function == "COLLECT" && command.IndexOf(each.words, 0, "SORTBY") < 0 {
			r.fields.Named[each.name] = &command.Shape{Rule: command.Unordered}
		}
	}
}

// readRanks reads each document's id, score, payload if asked for, and sort key.
// That also tells how many of a whole reply's items go with each.
func (r *ranking) readRanks(ranks *reply.Value, items int) bool {
	_, list, from := partsOf(ranks)
	if list == nil {
		return false
	}
	size, sorted := 3, r.query.has("SORTBY")
	if ranks.Kind == reply.Map {
		size = 1
	} else if r.query.has("WITHPAYLOADS") {
		size++
	}
	r.rankOf = map[string]string{}
	for ranked := range slices.Chunk(list.Items[from:], size) {
		score, sortKey := &ranked[min(1, len(ranked)-1)], &ranked[len(ranked)-1]
		if ranks.Kind == reply.Map {
			score, sortKey = cmp.Or(compare.Field(score, "score"), score), cmp.Or(compare.Field(sortKey, "sortkey"), sortKey)
		}
		if r.rankOf[documentID(&ranked[0])] = sortKey.Text; !sorted && len(score.Listed()) > 0 {
			r.rankOf[documentID(&ranked[0])] = score.Listed()[0].Text // an explanation may follow it
		}
	}
	r.size = max(1, items/max(1, len(r.rankOf)))
	return items == r.size*len(r.rankOf)
}

func documentID(first *reply.Value) string { return cmp.Or(compare.Field(first, "id"), first).Text }

// fieldsOf returns the names and values in an aggregation's row.
func fieldsOf(item *reply.Value) *reply.Value {
	if item.Kind == reply.Map {
		return cmp.Or(compare.Field(item, "extra_attributes"), item)
	}
	return item
}

func (r *ranking) rank(items []reply.Value) string {
	if r.rankOf != nil {
		return r.rankOf[documentID(&items[0])]
	}
	var values []string
	for _, name := range r.sortedBy {
		values = append(values, textOf(fieldsOf(&items[0]), name))
	}
	return strings.Join(values, "\x00")
}

// exclude takes out the rows that a cursor has given already.
func (r *ranking) exclude(rows []int) {
	for _, at := range rows {
		if at < len(r.rows) {
			r.rows[at].taken = true
		}
	}
}

// arrange puts into got, at each place, the row that want shows there if it ties
// with the real one. It returns those rows, or with whole all that it has put.
func (r *ranking) arrange(t *Trial, want, got *reply.Value, whole bool) (used []int) {
	total, list, from := partsOf(got)
	shownTotal, shownList, _ := partsOf(want)
	if total == nil || list == nil || shownList == nil || (len(list.Items)-from)%r.size != 0 {
		return nil
	}
	places := slices.Collect(slices.Chunk(list.Items[from:], r.size))
	if shownTotal != nil && r.mayCount(shownTotal.Text, len(places)) {
		total.Text = shownTotal.Text
	}
	if len(r.rows) >= mostRows { // they may end above this reply's
		r.rows = nil
		for _, items := range places {
			r.rows = append(r.rows, row{items: slices.Clone(items), rank: r.rank(items)})
		}
	}
	ties := map[string][]int{}
	for at, each := range r.rows {
		ties[each.rank] = append(ties[each.rank], at)
	}
	shown, filled := compare.Place(shownList, len(list.Items))[from:], make([]bool, len(places))
	for pass, matches := range r.matchers(t) {
		for i, place := range places {
			first, rank := shown[i*r.size], r.rank(place)
			for len(ties[rank]) > 0 && r.rows[ties[rank][0]].taken {
				ties[rank] = ties[rank][1:]
			}
			for n := 0; !filled[i] && n < len(ties[rank]); n++ {
				at := ties[rank][n]
				if r.rows[at].taken {
					continue
				}
				if items := r.picked(r.rows[at].items, first); matches(first, &items[0]) {
					copy(place, items)
					if filled[i], r.rows[at].taken = true, true; whole || pass == 0 {
						used = append(used, at)
					}
				}
			}
		}
	}
	return used
}

// matchers pair documented rows with real ones: those that are the same, then those that start alike, then the rest.
func (r *ranking) matchers(t *Trial) []func(shown, real *reply.Value) bool {
	shape := r.itemShape(&reply.Value{Kind: reply.Array})
	if len(r.rows) > 0 {
		shape = r.itemShape(&r.rows[0].items[0])
	}
	same := func(shown, real *reply.Value) bool {
		if shown == nil || r.rankOf != nil {
			return shown != nil && documentID(shown) == documentID(real)
		}
		return t.Suppose(func() bool { return t.Fits(shown, real, shape) })
	}
	alike := func(shown, real *reply.Value) bool {
		if shown == nil || len(fieldsOf(shown).Items) < 2 {
			return false
		}
		first := fieldsOf(shown).Items
		return textOf(fieldsOf(real), first[0].Text) == first[1].Text
	}
	return []func(shown, real *reply.Value) bool{same, alike, func(_, _ *reply.Value) bool { return true }}
}

// mayCount reports whether a number may lead an aggregation's rows. It is only how many the
// server had met when it began to reply, which depends on its version and its threads.
func (r *ranking) mayCount(number string, rows int) bool {
	if !r.query.aggregates() {
		return false
	}
	streams := !r.query.has("GROUPBY") && !r.query.has("SORTBY") && !r.query.has("WITHCOUNT")
	if n, err := strconv.Atoi(number); err == nil && n <= r.unfiltered && r.query.has("FILTER") && (n >= len(r.rows) || streams && n > 0) {
		return true // it may count the rows that were filtered out
	}
	return number == r.total || number == strconv.Itoa(len(r.rows)) ||
		rows > 0 && (streams && number == "1" || (streams || r.query.has("WITHCURSOR")) && number == strconv.Itoa(rows))
}

// picked narrows each list of what a reducer could pick to what the page shows, as far as that is in it.
func (r *ranking) picked(items []reply.Value, shown *reply.Value) []reply.Value {
	if r.picking != nil {
		items = reply.Clone(items)
	}
	for _, each := range r.picking {
		all := compare.Field(fieldsOf(&items[0]), each.name)
		if all == nil || !all.IsAggregate() {
			continue
		}
		most, front := 1, 0
		if each.function == "RANDOM_SAMPLE" {
			most, _ = strconv.Atoi(each.words[1])
		}
		for _, value := range cmp.Or(compare.Field(fieldsOf(cmp.Or(shown, &reply.Value{})), each.name), &reply.Value{}).Listed() {
			if at := slices.IndexFunc(all.Items[front:], func(v reply.Value) bool { return v.Text == value.Text }); at >= 0 {
				all.Items[front], all.Items[front+at] = all.Items[front+at], all.Items[front]
				front++
			}
		}
		if all.Items = all.Items[:max(0, min(most, len(all.Items)))]; each.function == "FIRST_VALUE" {
			*all = append(all.Items, reply.Value{})[0]
		}
	}
	return items
}

// shapeOf returns the shape of a reply whose rows are in the page's order.
func (r *ranking) shapeOf(got *reply.Value) *command.Shape {
	_, list, _ := partsOf(got)
	if list == nil {
		return nil
	}
	rows := &command.Shape{}
	for i := range list.Items {
		rows.Tuple = append(rows.Tuple, r.itemShape(&list.Items[i]))
	}
	if got.Kind == reply.Map {
		return &command.Shape{Rule: command.Pairs, Named: map[string]*command.Shape{"results": rows}}
	}
	rows.Tuple[0] = command.Tally
	return rows
}

func (r *ranking) itemShape(item *reply.Value) *command.Shape {
	switch {
	case item.Kind == reply.Map:
		return &command.Shape{Rule: command.Pairs, Item: command.Doubles, Named: map[string]*command.Shape{"extra_attributes": r.fields}}
	case item.IsAggregate():
		return r.fields
	}
	return command.Doubles
}
