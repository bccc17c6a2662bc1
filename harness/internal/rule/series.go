package rule

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// samples is the rule for time series writes that take their timestamp from the
// clock. A sample is added at the time that the page shows for it.
type samples struct {
	plain
	// last is the latest timestamp that we chose for each series.
	last  map[state.Key]int64
	shown map[string]*shownSeries
}

func (s *samples) Plan(t *Turn) (Plan, error) {
	args, stars := t.Command.ClockedSamples(t.Args)
	if len(stars) == 0 {
		return Plan{}, nil
	}
	if s.last == nil {
		s.last, s.shown = map[state.Key]int64{}, indexSamples(t.Run.Steps)
	}
	args = slices.Clone(args)
	var evidence any
	var first *reply.Value
	for _, star := range stars {
		key, value, want := sampleAt(t.Request, args, star)
		if first = cmp.Or(first, want); first != nil && first.Kind != reply.Placeholder && first.Kind != reply.Error {
			want = first // one command reads the clock once
		}
		ms, why, err := s.choose(t, state.Key{DB: t.DB, Name: key}, value, want)
		if err != nil {
			return Plan{}, err
		}
		if args[star] = strconv.FormatInt(ms, 10); why != "" {
			evidence = reply.String(why)
		}
	}
	return Plan{Commands: [][]string{args}, Gather: func(replies []reply.Value) (reply.Value, any) { return replies[0], evidence }}, nil
}

// sampleAt returns the series, the value if the command tells it, and the documented reply that go with a timestamp.
func sampleAt(r Request, args []string, star int) (key, value string, want *reply.Value) {
	const sampleWords = 3
	switch r.Command.Name {
	case "TS.ADD":
		return args[1], args[star+1], r.Want
	case "TS.MADD":
		if r.Want != nil {
			want = compare.Place(new(reply.List(r.Want.Listed()...)), len(args)/sampleWords)[star/sampleWords]
		}
		return args[star-1], args[star+1], want
	}
	return args[1], "", r.Want
}

// choose returns the documented timestamp, or else another and why the clock could not have given that one.
func (s *samples) choose(t *Turn, key state.Key, value string, want *reply.Value) (ms int64, why string, err error) {
	documented := false
	if want != nil {
		ms, documented = compare.WholeNumber(want)
	}
	last, shown := s.last[key], s.shown[key.Name]
	if !t.InMulti && last > 0 && (documented && ms < last || !documented && len(shown.samples) > 0) { // the series may have been started anew
		var newest []reply.Value
		if newest, err = t.Ask([]string{"TS.GET", key.Name}); err == nil && len(newest[0].Items) == 0 && t.Command.Name != "TS.MADD" {
			last = 0
		}
	}
	switch {
	case !documented:
	case !isClockTime(ms):
		why = "the timestamp is the server's time in milliseconds, and no clock has shown this one to Redis"
	case ms < last:
		why = "the timestamp is the server's time, and an earlier sample already has a later one"
	default:
		t.note().Steered = "the sample was added at the documented time"
	}
	if !documented || why != "" {
		ms = shown.guess(t.At, last, value)
	}
	s.last[key] = ms
	return ms, why, err
}

func isClockTime(ms int64) bool {
	return ms >= compare.FirstRedisMS && ms <= time.Now().UnixMilli()+compare.ClockSkewMS
}

func (s *samples) Fits(t *Trial, want *reply.Value, c *state.Call) bool {
	if why, refused := c.Evidence.(reply.Value); refused {
		return t.Reject(why.Text)
	}
	return s.plain.Fits(t, want, c)
}

// shownSeries is what a page's reads tell of the times at which its writes ran.
type shownSeries struct {
	// samples are in order of time, and leave out those that a write gives.
	samples []shownSample
	// unshown has the step of each write that takes the clock and shows no reply.
	unshown []int
}

type shownSample struct {
	ms    int64
	value string
	step  int
	// newest is true if the read starts from the end of the series.
	newest bool
}

func indexSamples(steps []transcript.Step) map[string]*shownSeries {
	index, given := map[string]*shownSeries{}, map[[2]string]bool{}
	of := func(key string) *shownSeries {
		index[key] = cmp.Or(index[key], &shownSeries{})
		return index[key]
	}
	for i := range steps {
		step := &steps[i]
		args, stars := step.Command.ClockedSamples(step.Args)
		for _, star := range stars {
			key, _, _ := sampleAt(Request{Command: step.Command}, args, star)
			if series := of(key); step.Want == nil || step.Want[0].IsStatus("QUEUED") {
				series.unshown = append(series.unshown, i)
			}
		}
		if step.Command.Family == command.Samples {
			for _, key := range step.Command.Keys(args) {
				for v := range new(reply.List(step.Want...)).Walk() {
					given[[2]string{key, v.Text}] = true
				}
				for _, arg := range args {
					given[[2]string{key, arg}] = true
				}
			}
		}
		for key, sample := range samplesIn(step) {
			if sample.step = i; isClockTime(sample.ms) && !given[[2]string{key, strconv.FormatInt(sample.ms, 10)}] {
				of(key).samples = append(of(key).samples, sample)
			}
		}
	}
	for _, series := range index {
		slices.SortStableFunc(series.samples, func(a, b shownSample) int { return cmp.Compare(a.ms, b.ms) })
		series.samples = slices.CompactFunc(series.samples, func(a, b shownSample) bool { return a.ms == b.ms })
	}
	return index
}

// samplesIn yields the samples that a read shows as they are stored, each with its series.
func samplesIn(step *transcript.Step) iter.Seq2[string, shownSample] {
	return func(yield func(string, shownSample) bool) {
		c := step.Command
		if !readsSeries(c) || len(step.Want) != 1 || len(step.Args) < 2 || isBucketed(step.Args) {
			return
		}
		want, key := &step.Want[0], step.Args[1]
		for _, name := range []string{"firstTimestamp", "lastTimestamp"} {
			if field := compare.Field(want, name); field != nil {
				if ms, ok := field.AsInt(); ok && !yield(key, shownSample{ms: ms, newest: name == "lastTimestamp"}) {
					return
				}
			}
		}
		names := map[*reply.Value]string{} // under RESP3, each series follows its name in a map
		for i := 1; want.Kind == reply.Map && i < len(want.Items); i += 2 {
			names[&want.Items[i]] = want.Items[i-1].Text
		}
		for v := range want.Walk() {
			if name, isSeries := names[v]; isSeries && len(c.Keys(step.Args)) == 0 {
				key = name
			} else if len(v.Items) == 3 && v.Items[0].IsText() && v.Items[1].IsAggregate() { // a series, with its labels
				key = v.Items[0].Text
			} else if ms, value, ok := AsSample(v); ok && !yield(key, shownSample{ms: ms, value: value, newest: strings.Contains(c.Name, "GET") || strings.Contains(c.Name, "REV")}) {
				return
			}
		}
	}
}

func readsSeries(c *command.Command) bool { return c.Module == "timeseries" && c.ReadOnly }

func isBucketed(args []string) bool {
	return command.IndexOf(args, 2, "AGGREGATION") > 0 || command.IndexOf(args, 2, "GROUPBY") > 0
}

// AsSample reads a documented value as a timestamp with its value.
func AsSample(v *reply.Value) (ms int64, value string, ok bool) {
	if len(v.Items) != 2 {
		return 0, "", false
	}
	ms, ok = v.Items[0].AsInt()
	_, err := strconv.ParseFloat(v.Items[1].Text, 64)
	return ms, v.Items[1].Text, ok && err == nil
}

// guess chooses the time of a write that shows none: the next that a later read
// shows, if this write must be its sample, and else one that leaves room for it.
// No two are the same, since no one types two commands in a millisecond.
func (s *shownSeries) guess(step int, last int64, value string) int64 {
	from, _ := slices.BinarySearchFunc(s.samples, last+1, func(sample shownSample, ms int64) int { return cmp.Compare(sample.ms, ms) })
	later := s.samples[from:]
	at := slices.IndexFunc(later, func(sample shownSample) bool { return sample.step > step })
	if at < 0 {
		return max(time.Now().UnixMilli(), last+1)
	}
	next := later[at]
	shown, _ := strconv.ParseFloat(next.value, 64)
	if written, _ := strconv.ParseFloat(value, 64); !next.newest && (shown == written || value == "" || next.value == "") {
		return next.ms
	}
	first, _ := slices.BinarySearch(s.unshown, step)
	end, _ := slices.BinarySearch(s.unshown, next.step)
	spare := end - first // the writes that the read does not show
	for _, sample := range later[at:] {
		if spare > 0 && sample.step == next.step {
			spare--
		}
	}
	return max(last+1, next.ms-int64(spare))
}

// bucketsGuessedTimes reports whether a read groups samples by times that the page does not show.
func bucketsGuessedTimes(read *transcript.Step, before []transcript.Step) bool {
	if !readsSeries(read.Command) {
		return false
	}
	sources, bucketed := read.Command.Keys(read.Args), isBucketed(read.Args)
	for _, step := range before {
		if step.Command.Name == "TS.CREATERULE" && len(step.Args) > 2 && slices.Contains(sources, step.Args[2]) {
			sources, bucketed = append(sources, step.Args[1]), true
		}
	}
	return bucketed && slices.ContainsFunc(before, func(step transcript.Step) bool {
		_, stars := step.Command.ClockedSamples(step.Args)
		return len(stars) > 0 && step.Want == nil && (len(sources) == 0 || slices.ContainsFunc(step.Command.Keys(step.Args), func(key string) bool { return slices.Contains(sources, key) }))
	})
}
