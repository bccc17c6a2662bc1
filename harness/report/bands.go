package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

const (
	bandsShown       = 10
	bandsAlwaysShown = 4
	// outlineSteps is how finely two lanes are compared.
	outlineSteps = 100
	absent       = -1.0
)

// A band is one row of the chart. Keys of one family, such as app:ticket and
// app:registry, share it when they would look the same, so that the key that
// behaves differently stands out.
type band struct {
	lanes   []*lane
	family  int
	outline [outlineSteps]float64 // height from 0 to 1, or absent
	order   int
}

// arrange makes bands of lanes, family by family. If there are too many it keeps
// those with the most to see, and counts the lanes left out.
func arrange(lanes []*lane, endMS int64) (bands []*band, omitted int) {
	families := map[string][]*band{}
	for i, l := range lanes {
		name, _, _ := strings.Cut(l.id.key, ":")
		b, kin := &band{lanes: []*lane{l}, family: len(families), outline: l.outline(endMS), order: i}, families[name]
		if at := slices.IndexFunc(kin, b.resembles); at >= 0 {
			kin[at].lanes = append(kin[at].lanes, l)
			continue
		}
		if len(kin) > 0 {
			b.family = kin[0].family
		}
		families[name], bands = append(kin, b), append(bands, b)
	}
	slices.SortStableFunc(bands, func(a, b *band) int { return cmp.Compare(b.interest(), a.interest()) })
	for len(bands) > bandsShown || len(bands) > bandsAlwaysShown && bands[len(bands)-1].isFleeting() {
		omitted += len(bands[len(bands)-1].lanes)
		bands = bands[:len(bands)-1]
	}
	slices.SortFunc(bands, func(a, b *band) int { return cmp.Or(a.family-b.family, a.order-b.order) })
	return bands, omitted
}

func (l *lane) outline(endMS int64) (heights [outlineSteps]float64) {
	step := 0
	for i := range heights {
		heights[i] = absent
	}
	moment := func() int64 { return endMS * int64(step) / (outlineSteps - 1) }
	for _, s := range l.stretches {
		for i, from := range s.points[:len(s.points)-1] {
			for ; step < outlineSteps && moment() <= s.points[i+1].atMS; step++ {
				switch {
				case moment() < from.atMS:
				case from.leftMS == result.NoExpiry:
					heights[step] = 1
				default:
					heights[step] = float64(max(0, from.leftMS-(moment()-from.atMS))) / float64(max(1, l.longestMS))
				}
			}
		}
	}
	return heights
}

func (l *lane) ending() string { return l.stretches[len(l.stretches)-1].ending }

func (b *band) resembles(other *band) bool {
	const tolerance, strays = 0.03, 2
	mine, theirs := b.lanes[0], other.lanes[0]
	if mine.ending() != theirs.ending() || math.Abs(float64(mine.longestMS-theirs.longestMS)) > tolerance*float64(mine.longestMS) {
		return false
	}
	differences := 0
	for i := 0; i < outlineSteps && differences <= strays; i++ {
		if math.Abs(b.outline[i]-other.outline[i]) > tolerance {
			differences++
		}
	}
	return differences <= strays
}

// isFleeting reports whether the keys lived too briefly to leave a shape.
func (b *band) isFleeting() bool {
	first := slices.IndexFunc(b.outline[:], func(height float64) bool { return height != absent })
	return first < 0 || !slices.ContainsFunc(b.outline[first+1:], func(height float64) bool { return height != absent })
}

// interest is how far the line rises and falls, and how it ends. Its length
// only breaks ties.
func (b *band) interest() (sum float64) {
	if b.isFleeting() {
		return 0
	}
	for i := 1; i < outlineSteps; i++ {
		if b.outline[i-1] != absent {
			sum += math.Abs(max(0, b.outline[i])-b.outline[i-1]) + 0.1/outlineSteps
		}
	}
	if b.lanes[0].ending() == expired {
		sum++
	}
	return sum
}

const labelRoom = 52

// label names the band's keys, such as "app: registry, ticket +2".
func (b *band) label() string {
	if len(b.lanes) == 1 {
		return b.lanes[0].id.short()
	}
	text, separator := "", ""
	family, _, _ := strings.Cut(b.lanes[0].id.short(), ":")
	for i, l := range b.lanes {
		name, inFamily := strings.CutPrefix(l.id.short(), family+":")
		if i == 0 && inFamily {
			text = family + ": "
		}
		if i > 0 && columns(text+name) > labelRoom-8 {
			return text + " +" + itoa(len(b.lanes)-i)
		}
		text, separator = text+separator+name, ", "
	}
	return text
}

// short cuts the generated ids in a key's name down to their first characters.
func (id lifeID) short() string {
	const idLength, kept = 16, 4
	segments := strings.Split(id.key, ":")
	for i, segment := range segments {
		if i > 0 && len(segment) >= idLength && strings.ContainsAny(segment, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
			segments[i] = head(segment, kept)
		}
	}
	return lifeID{strings.Join(segments, ":"), id.field}.String()
}
