package rule

import (
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/compare"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/result"
)

// An Exchange is a command that a program sent, with its reply. A program shows
// only what it makes of replies, so the rules are asked where the server had a choice.
type Exchange struct {
	Command *command.Command
	Args    []string
	Got     reply.Value
}

// Unordered returns the collections in the reply whose order is arbitrary, each
// as its members. The pages of a scan are parts of one.
func (e Exchange) Unordered() (collections [][]reply.Value, isPart bool) {
	switch c := e.Command; {
	case c.Scan != nil && len(e.Got.Items) == 2:
		size := 1
		if c.Scan.Pairs && command.IndexOf(e.Args, c.Scan.Cursor+1, "NOVALUES") < 0 {
			size = 2
		}
		return [][]reply.Value{grouped(e.Got.Items[1].Items, size).Items}, true
	case c.Pick != nil && e.Got.IsAggregate():
		if len(e.Args) > 3 && len(e.Got.Items) > 0 && !e.Got.Items[0].IsAggregate() {
			return [][]reply.Value{grouped(e.Got.Items, 2).Items}, false
		}
		return [][]reply.Value{e.Got.Items}, false
	}
	return unorderedIn(e.Got, e.Command.Shape(e.Args)), false
}

func unorderedIn(v reply.Value, shape *command.Shape) (collections [][]reply.Value) {
	switch {
	case shape == nil || shape.Rule == command.Scores || !v.IsAggregate():
		return nil
	case shape.Rule == command.Pairs, shape.Rule == command.Unordered && v.Kind == reply.Map:
		return [][]reply.Value{grouped(v.Items, 2).Items}
	case shape.Rule == command.Unordered:
		return [][]reply.Value{v.Items}
	}
	for i, item := range v.Items {
		collections = append(collections, unorderedIn(item, shape.ItemAt(i))...)
	}
	return collections
}

// Reversed returns the reply in another legal order, if it is one collection.
func (e Exchange) Reversed() (reply.Value, bool) {
	collections, isPart := e.Unordered()
	if len(collections) != 1 || isPart || len(collections[0]) == 0 {
		return reply.Value{}, false
	}
	groups := slices.Collect(slices.Chunk(e.Got.Items, max(1, len(e.Got.Items)/len(collections[0]))))
	slices.Reverse(groups)
	return reply.Value{Kind: e.Got.Kind, Items: slices.Concat(groups...)}, true
}

// Picks reports whether the reply is a random choice, and Removes whether later replies show which.
func (e Exchange) Picks() (picks, removes bool) {
	return e.Command.Pick != nil, e.Command.Pick != nil && e.Command.Pick.Remove != ""
}

// Instead returns what leaf, a part of want, would be had the server chosen stated
// where it chose actual. It is false if the server had no choice there. Whether
// the other choice is legal is for Holds to say.
func (e Exchange) Instead(want, leaf *reply.Value, actual, stated string) (string, bool) {
	c, shape := e.Command, e.Command.Shape(e.Args)
	switch {
	case leaf.IsAggregate() || leaf.Kind == reply.Nil || leaf.Kind == reply.Error:
		return "", false
	case c.Pick != nil, c.GeneratedID(e.Args) > 0:
		return stated, leaf.Text == actual
	case c.Lifetime != nil:
		return stated, leaf.Text == actual && !strings.HasPrefix(actual, "-")
	case shape == nil:
		return "", false
	case shape.Rule == command.InfoText && strings.TrimSpace(leaf.Text) != actual:
		return withField(leaf, actual, stated, shape)
	case strings.TrimSpace(leaf.Text) != actual:
		return "", false
	}
	before := leaf.Text
	leaf.Text = stated
	defer func() { leaf.Text = before }()
	comparer := compare.Comparer{NowMS: time.Now().UnixMilli()}
	return stated, comparer.Fits(want, &e.Got, shape)
}

// withField gives the stated value to each field of INFO that has the actual one, and may vary.
func withField(info *reply.Value, actual, stated string, shape *command.Shape) (text string, changed bool) {
	var comparer compare.Comparer
	var out strings.Builder
	for line := range strings.Lines(info.Text) {
		if name, ok := strings.CutSuffix(line, ":"+actual+"\r\n"); ok && comparer.Fits(new(reply.String(name+":"+stated)), info, shape) {
			line, changed = name+":"+stated+"\r\n", true
		}
		out.WriteString(line)
	}
	return out.String(), changed
}

// Leeway is how much time the author's run may have taken beyond ours, for a
// lifetime: a tenth of it, within bounds. Nobody types in a program.
func (e Exchange) Leeway(most time.Duration) (leeway time.Duration) {
	const least = 2 * time.Second
	for _, v := range e.Got.Listed() {
		if left, _ := v.AsInt(); e.Command.Lifetime != nil {
			leeway = max(leeway, least, Millis(left/10*e.Command.Lifetime.Unit.Milliseconds()))
		}
	}
	return min(leeway, most)
}

// Lacks explains an error by a command or a setting that only another version of
// Redis has. byClient is true if the client library, and not its user, named the command.
func (e Exchange) Lacks(byClient bool) result.Excuse {
	switch {
	case byClient && strings.HasPrefix(e.Got.Text, "ERR unknown command"): // clients try subcommands, and do without
		return result.Excuse{Category: result.Version, Reason: "this server has no " + e.Args[0], Needs: e.Args[0]}
	case e.Command.Name == "CONFIG SET" && strings.HasPrefix(e.Got.Text, "ERR Unknown option"):
		return result.Excuse{Category: result.Version, Reason: "this server has no such setting", Needs: "that setting"}
	}
	return result.Excuse{}
}

// StopsMidWalk reports whether exchanges hold only some pages of a scan, which
// no two servers cut alike.
func StopsMidWalk(exchanges []Exchange) bool {
	pages := slices.DeleteFunc(slices.Clone(exchanges), func(e Exchange) bool { return e.Command.Scan == nil || len(e.Got.Items) != 2 })
	return len(pages) > 0 && (pages[0].Args[pages[0].Command.Scan.Cursor] != "0" || pages[len(pages)-1].Got.Items[0].Text != "0")
}
