package outside

import (
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/rule"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// Possible reports whether some data could make a command give the documented
// reply, going by its kind alone. Got is what it gave without that data.
func Possible(d Difference) bool {
	want, got := d.Want, d.Got
	number, isNumber := want.AsInt()
	switch {
	case d.Command.Module != "":
		return possibleInModule(d)
	case want.Kind == reply.Error || want.Kind == reply.Nil:
		return false
	case got.Kind == reply.Error:
		return lacksData(got.Text)
	case d.Command.RunsScript:
		return true
	case slices.Contains([]string{"LMPOP", "ZMPOP", "BLPOP", "BRPOP", "BLMPOP", "BZMPOP", "BZPOPMIN", "BZPOPMAX"}, d.Command.Name): // each names its key first
		return len(want.Items) > 1 && slices.Contains(d.Command.Keys(d.Args), want.Items[0].Text)
	case d.Command.Scan != nil:
		return len(want.Items) == 2 && matchesPattern(d)
	case d.Command.Name == "INFO":
		return strings.Contains(want.Text, "keys=")
	case got.Kind == reply.Integer:
		return isNumber && (number >= 0 || number == -1 && got.Text == "-2")
	case got.IsAggregate():
		return want.IsAggregate() && len(want.Items) > 0
	case got.Kind == reply.Nil && want.Kind == reply.Integer:
		return d.Command.Group == "generic" && d.Command.Name != "DUMP" || d.Command.Group == "server" || slices.Contains([]string{"ZRANK", "ZREVRANK", "LPOS"}, d.Command.Name)
	}
	return got.Kind == reply.Nil || got.Kind == reply.Bulk && want.IsText()
}

// ReadsNoData reports whether a command runs a script that the page shows, and that never calls Redis.
func ReadsNoData(d Difference, before []transcript.Step) bool {
	calls := func(text string) bool { return len(command.ScriptCalls(text)) > 0 }
	if d.Command.Script != nil {
		return !calls(d.Command.Script(d.Args))
	}
	return d.Command.RunsScript && !slices.ContainsFunc(before, func(step transcript.Step) bool { return slices.ContainsFunc(step.Args, calls) })
}

// Cleared returns the keys of which nothing older is left after a step: it deletes or replaces them.
func Cleared(step *transcript.Step) (keys []string) {
	if reply.Contains(step.Want, reply.Error) {
		return nil
	}
	for _, effect := range step.Command.AppendEffects(nil, step.Args, nil) {
		if effect.Op == command.Replace && !effect.IsField && !command.IsConditional(step.Args) {
			keys = append(keys, effect.Key)
		}
	}
	return keys
}

// ShowsGone reports whether a step reads a whole key, and shows that there is none.
func ShowsGone(step *transcript.Step) bool {
	return len(step.Args) == 2 && step.Command.ReadOnly && len(step.Want) == 1 && step.Command.IsNothing(&step.Want[0]) && step.Command.Group != "bitmap"
}

// TimesTooEarly reports whether the first of these steps gives a lifetime to a key
// that the next one starts to fill: a slip in their order, and no sign of older data.
func TimesTooEarly(steps []transcript.Step, key string) bool {
	if len(steps) < 2 || steps[0].Group != steps[1].Group || steps[0].Command.Group != "generic" {
		return false
	}
	expires := func(e command.Effect) bool { return e.Op == command.Expire }
	next := &steps[1]
	return slices.ContainsFunc(steps[0].Command.AppendEffects(nil, steps[0].Args, nil), expires) &&
		slices.Contains(next.Command.Creates(next.Args), key) && !slices.Contains(Cleared(next), key)
}

func lacksData(problem string) bool {
	problem = strings.ToLower(problem)
	return rule.LacksIndex(problem) || slices.ContainsFunc([]string{"no such key", "nogroup", "key to exist", "does not exist", "could not decode requested"}, func(sign string) bool {
		return strings.Contains(problem, sign)
	})
}

func matchesPattern(d Difference) bool {
	at := command.IndexOf(d.Args, d.Command.Scan.Cursor+1, "MATCH")
	if at < 0 || at+1 == len(d.Args) || d.Command.Scan.Pairs {
		return true
	}
	// A slash is an ordinary character to Redis.
	flat := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	return !slices.ContainsFunc(d.Want.Items[1].Items, func(v reply.Value) bool {
		matches, err := path.Match(flat(d.Args[at+1]), flat(v.Text))
		return v.IsText() && err == nil && !matches
	})
}

// Installed returns what the last of some steps takes to be on the server already, other than
// the keys that it names, if no step before it puts any such thing there.
func Installed(d Difference, steps []transcript.Step) (what string) {
	before := steps[:len(steps)-1]
	lacks := func(installers ...string) bool {
		return !slices.ContainsFunc(before, func(step transcript.Step) bool { return slices.Contains(installers, step.Command.Name) })
	}
	unmatched := func(pattern string) bool {
		prefix, _, isPattern := strings.Cut(pattern, "*")
		return isPattern && !slices.ContainsFunc(before, func(step transcript.Step) bool {
			return slices.ContainsFunc(step.Command.Creates(step.Args), func(key string) bool { return strings.HasPrefix(key, prefix) })
		})
	}
	name, failed := d.Command.Name, d.Got.Kind == reply.Error
	showsMore := !failed && (len(d.Want.Items) > len(d.Got.Items) || d.more() > 0)
	switch {
	case d.Want.Kind == reply.Error:
	case slices.Contains([]string{"ACL USERS", "ACL LIST", "ACL GETUSER", "ACL DELUSER"}, name) && showsMore && !slices.Contains(d.Args, "default") && lacks("ACL SETUSER"),
		name == "ACL DRYRUN" && strings.Contains(d.Got.Text, "not found") && lacks("ACL SETUSER"):
		return "a user"
	case strings.HasPrefix(name, "SORT") && len(d.Want.Items) == len(d.Got.Items) && !failed && slices.ContainsFunc(d.Args[2:], unmatched):
		return "keys to look up"
	case (strings.HasPrefix(d.Got.Text, "NOSCRIPT") || name == "SCRIPT EXISTS" && !failed) && lacks("SCRIPT LOAD", "SCRIPT FLUSH", "EVAL"):
		return "a script"
	case d.Command.Group == "scripting" && strings.HasPrefix(name, "F") && (showsMore || strings.Contains(d.Got.Text, "not found")) && lacks("FUNCTION LOAD", "FUNCTION RESTORE", "FUNCTION FLUSH"):
		return "a function"
	case name == "ACL LOG" && showsMore && len(d.Got.Items) == 0 && lacks("ACL LOG"):
		return "an entry in the log"
	case needsDocuments(d, steps):
		return "a document"
	}
	return ""
}
