package command

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// Target is a key, or one field of a hash.
type Target struct {
	Key, Field string
	IsField    bool
}

// Effect is something that a command does to a deadline.
type Effect struct {
	Op Op
	Target
	// MS is the lifetime that Expire gives, or with Absolute the Unix time.
	MS       int64
	Absolute bool
	// To is the key that Move and Copy carry deadlines to.
	To string
	// Databases is the one that To is in, if another, or the two of a Swap.
	Databases []int
}

// Op is a kind of effect.
type Op uint8

// The kinds of effect.
const (
	Expire  Op = iota
	Persist    // the target loses its deadline
	Replace    // the key is gone or written anew, with all its deadlines
	Move
	Copy
	Blur // the deadline may have been set anew; only the server can tell
	FlushDB
	FlushAll
	Swap
)

type effector = func(c *Command, effects []Effect, args []string, got *reply.Value) []Effect

// AppendEffects appends what args did to deadlines, given their reply. With no
// reply, it is what they do if they succeed.
func (c *Command) AppendEffects(effects []Effect, args []string, got *reply.Value) []Effect {
	// A script that ends in an error keeps what it did before.
	if c.effects == nil || !c.Accepts(len(args)) || got != nil && got.Kind == reply.Error && !c.RunsScript {
		return effects
	}
	return c.effects(c, effects, args, got)
}

// Targets returns the fields that args name, or else the keys.
func (c *Command) Targets(args []string) (targets []Target) {
	if c.Fields != nil {
		for _, field := range c.Fields(args) {
			targets = append(targets, Target{Key: args[1], Field: field, IsField: true})
		}
		return targets
	}
	for _, key := range c.Keys(args) {
		targets = append(targets, Target{Key: key})
	}
	return targets
}

// Comparison is the GT or LT of a command that gives a lifetime.
type Comparison struct {
	MS      int64
	Greater bool
}

// Compares reports whether args set a lifetime only if it is greater, or less, than what is left.
func (c *Command) Compares(args []string) (Comparison, bool) {
	greater := IndexOf(args, 3, "GT") > 0
	if !c.takesCondition || !greater && IndexOf(args, 3, "LT") < 0 {
		return Comparison{}, false
	}
	effects := c.AppendEffects(nil, args, nil)
	if len(effects) == 0 || effects[0].Op != Expire || effects[0].Absolute {
		return Comparison{}, false
	}
	return Comparison{effects[0].MS, greater}, true
}

// IsConditional reports whether args hold an option under which the command may decline.
func IsConditional(args []string) bool {
	return slices.ContainsFunc(args[min(2, len(args)):], func(arg string) bool {
		return slices.Contains([]string{"NX", "XX", "GT", "LT", "FNX", "FXX", "ENX", "IFEQ", "IFNE", "IFDEQ", "IFDNE"}, strings.ToUpper(arg))
	})
}

// expiry reads an amount in the unit that an option such as EX names.
func expiry(option, amount string) (Effect, bool) {
	const most = 1 << 42 // over a century, and safe to scale and to add
	n, err := strconv.ParseInt(amount, 10, 64)
	if err != nil {
		return Effect{}, false
	}
	n = max(-most, min(n, most<<6))
	switch option = strings.ToUpper(option); option {
	case "EX", "EXAT":
		n *= 1000
	case "PX", "PXAT":
	default:
		return Effect{}, false
	}
	return Effect{Op: Expire, MS: n, Absolute: strings.HasSuffix(option, "AT")}, true
}

// declined reports whether a reply says that a write did nothing.
func declined(got *reply.Value) bool {
	return got != nil && (got.Kind == reply.Nil || got.Kind == reply.Integer && (got.Text == "0" || got.Text == "-2"))
}

// onTargets applies one effect to each target that the reply does not decline.
func (c *Command) onTargets(effects []Effect, effect Effect, args []string, got *reply.Value) []Effect {
	targets := c.Targets(args)
	for i, target := range targets {
		outcome := got
		if got != nil && target.IsField && len(got.Items) == len(targets) {
			outcome = &got.Items[i]
		}
		if !declined(outcome) {
			effect.Target = target
			effects = append(effects, effect)
		}
	}
	return effects
}

func expiresBy(option string) effector {
	return func(c *Command, effects []Effect, args []string, got *reply.Value) []Effect {
		if effect, ok := expiry(option, args[2]); ok {
			return c.onTargets(effects, effect, args, got)
		}
		return effects
	}
}

// optionalExpiry finds EX, PX, EXAT, PXAT or PERSIST among options.
func optionalExpiry(options []string) (Effect, bool) {
	for i, option := range options {
		if strings.EqualFold(option, "PERSIST") {
			return Effect{Op: Persist}, true
		}
		if i+1 < len(options) {
			if effect, ok := expiry(option, options[i+1]); ok {
				return effect, true
			}
		}
	}
	return Effect{}, false
}

func expiresByOption(c *Command, effects []Effect, args []string, got *reply.Value) []Effect {
	effect, ok := optionalExpiry(args[2:])
	if !ok {
		return effects
	}
	if IndexOf(args, 2, "ENX") > 0 { // the reply does not tell whether it applied
		effect.Op = Blur
	}
	return c.onTargets(effects, effect, args, got)
}

// setsByOption is expiresByOption for a write that otherwise clears the deadline.
func setsByOption(c *Command, effects []Effect, args []string, got *reply.Value) []Effect {
	if IndexOf(args, 2, "KEEPTTL") < 0 {
		effects = c.onTargets(effects, Effect{Op: Persist}, args, got)
	}
	return expiresByOption(c, effects, args, got)
}

func sets(_ *Command, effects []Effect, args []string, got *reply.Value) []Effect {
	key := Target{Key: args[1]}
	if len(args) == 3 {
		return append(effects, Effect{Op: Replace, Target: key})
	}
	has := func(option string) bool { return IndexOf(args, 3, option) > 0 }
	switch {
	case has("KEEPTTL"):
		return effects
	case got == nil:
	case !has("GET"):
		if got.Kind == reply.Nil {
			return effects
		}
	case has("NX") && got.Kind != reply.Nil, has("XX") && got.Kind == reply.Nil: // the reply is the old value
		return effects
	case !has("NX") && !has("XX") && IsConditional(args):
		return append(effects, Effect{Op: Blur, Target: key})
	}
	effects = append(effects, Effect{Op: Replace, Target: key})
	if effect, ok := optionalExpiry(args[3:]); ok {
		effect.Target = key
		effects = append(effects, effect)
	}
	return effects
}

// setsFor is SETEX, whose amount is in the unit that option names.
func setsFor(option string) effector {
	return func(c *Command, effects []Effect, args []string, got *reply.Value) []Effect {
		return expiresBy(option)(c, append(effects, Effect{Op: Replace, Key: args[1]}), args, got)
	}
}

func restores(_ *Command, effects []Effect, args []string, _ *reply.Value) []Effect {
	option := "PX"
	if IndexOf(args, 4, "ABSTTL") > 0 {
		option = "PXAT"
	}
	effects = append(effects, Effect{Op: Replace, Key: args[1]})
	if effect, ok := expiry(option, args[2]); ok && effect.MS > 0 {
		effect.Key = args[1]
		effects = append(effects, effect)
	}
	return effects
}

func onKeys(op Op) effector {
	return func(c *Command, effects []Effect, args []string, _ *reply.Value) []Effect {
		for _, key := range c.Keys(args) {
			effects = append(effects, Effect{Op: op, Key: key})
		}
		return effects
	}
}

func replacesUnlessDeclined(c *Command, effects []Effect, args []string, got *reply.Value) []Effect {
	return c.onTargets(effects, Effect{Op: Replace}, args, got)
}

// storesIn replaces the key at an index, or the one after a keyword.
func storesIn(index int, keywords ...string) effector {
	return func(_ *Command, effects []Effect, args []string, _ *reply.Value) []Effect {
		at := index
		for _, keyword := range keywords {
			at = max(at, IndexOf(args, 2, keyword)+1)
		}
		if key := argument(args, at); key != "" {
			effects = append(effects, Effect{Op: Replace, Key: key})
		}
		return effects
	}
}

// persists clears the deadlines of the fields named, or else of the key.
func persists(c *Command, effects []Effect, args []string, _ *reply.Value) []Effect {
	return c.onTargets(effects, Effect{Op: Persist}, args, nil)
}

func carries(op Op) effector {
	return func(_ *Command, effects []Effect, args []string, got *reply.Value) []Effect {
		if declined(got) {
			return effects
		}
		effect := Effect{Op: op, Key: args[1], To: args[2]}
		if at := IndexOf(args, 3, "DB"); at > 0 {
			effect.Databases = []int{number(argument(args, at+1))}
		}
		return append(effects, effect)
	}
}

func movesToDatabase(_ *Command, effects []Effect, args []string, got *reply.Value) []Effect {
	if declined(got) {
		return effects
	}
	return append(effects, Effect{Op: Move, Key: args[1], To: args[1], Databases: []int{number(args[2])}})
}

func swaps(_ *Command, effects []Effect, args []string, _ *reply.Value) []Effect {
	return append(effects, Effect{Op: Swap, Databases: []int{number(args[1]), number(args[2])}})
}

func flushes(op Op) effector {
	return func(_ *Command, effects []Effect, _ []string, _ *reply.Value) []Effect {
		return append(effects, Effect{Op: op})
	}
}
