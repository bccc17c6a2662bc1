package rule

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
)

// heavyHitters is the rule for Top-K. Items that share a counter wear it down at
// random, so a reply is exact only while each item has some counter to itself.
type heavyHitters struct {
	rankings
	// upTo is the first step not yet in the sketches.
	upTo     int
	sketches map[state.Key]*topK
}

// topK follows which item has which counter.
type topK struct {
	width, depth uint32
	// own counts, for each item, the counters that it does not share.
	own map[string]int
	// owners holds the item of each counter in use, or nil if it is shared.
	owners map[[2]uint32]*string
	random bool
}

func (h *heavyHitters) Fits(t *Trial, want *reply.Value, c *state.Call) bool {
	return !h.isRandom(t.Run, c) && h.rankings.Fits(t, want, c) // the verdict must not be a matter of luck too
}

// mayBeChance reports whether chance decides a reply, and could have given want.
func (h *heavyHitters) mayBeChance(t *Trial, want *reply.Value, c *state.Call) bool {
	if !h.isRandom(t.Run, c) {
		return false
	}
	added := h.sketches[state.Key{DB: c.DB, Name: c.Args[1]}].own
	return want == nil || (len(want.Items) == len(c.Got.Items) || slices.ContainsFunc(want.Items, compare.IsElision)) &&
		!slices.ContainsFunc(want.Items, func(v reply.Value) bool {
			_, known := added[v.Text]
			return v.Kind == reply.Bulk && !known
		})
}

func (h *heavyHitters) isRandom(run *observe.Run, c *state.Call) bool {
	if c.Got.Kind == reply.Error || len(c.Args) < 2 {
		return false
	}
	for ; h.upTo <= c.Step; h.upTo++ {
		if seen := &run.Seen[h.upTo]; len(seen.Replies) > 0 && seen.Replies[0].Kind != reply.Error {
			h.follow(int(seen.DB), run.Steps[h.upTo].Command.Name, run.Args(h.upTo))
		}
	}
	sketch := h.sketches[state.Key{DB: c.DB, Name: c.Args[1]}]
	return sketch != nil && sketch.random
}

func (h *heavyHitters) follow(db int, name string, args []string) {
	const defaultWidth, defaultDepth, deepest = 8, 7, 64
	stride := map[string]int{"TOPK.ADD": 1, "TOPK.INCRBY": 2}[name]
	if len(args) < 3 || stride == 0 && name != "TOPK.RESERVE" {
		return
	}
	key := state.Key{DB: db, Name: args[1]}
	if stride == 0 {
		width, depth := defaultWidth, defaultDepth
		if len(args) > 4 {
			width, _ = strconv.Atoi(args[3])
			depth, _ = strconv.Atoi(args[4])
		}
		h.sketches[key] = &topK{width: max(1, uint32(width)), depth: min(uint32(depth), deepest), own: map[string]int{}, owners: map[[2]uint32]*string{}}
	}
	for i := 2; stride > 0 && h.sketches[key] != nil && i < len(args); i += stride {
		h.sketches[key].add(args[i])
	}
}

func (k *topK) add(item string) {
	if _, known := k.own[item]; known {
		return
	}
	k.own[item] = 0
	for row := range k.depth {
		counter := [2]uint32{row, murmur2([]byte(item), row) % k.width}
		if owner, used := k.owners[counter]; !used {
			k.owners[counter] = &item
			k.own[item]++
		} else if owner != nil {
			k.owners[counter] = nil
			k.own[*owner]--
			k.random = k.random || k.own[*owner] == 0
		}
	}
	k.random = k.random || k.own[item] == 0
}

// murmur2 is the hash by which the module places an item.
func murmur2(data []byte, seed uint32) uint32 {
	const factor = 0x5bd1e995
	hash := seed ^ uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		word := binary.LittleEndian.Uint32(data) * factor
		hash = hash*factor ^ (word^word>>24)*factor
	}
	if len(data) > 0 {
		var tail [4]byte
		copy(tail[:], data)
		hash = (hash ^ binary.LittleEndian.Uint32(tail[:])) * factor
	}
	hash = (hash ^ hash>>13) * factor
	return hash ^ hash>>15
}
