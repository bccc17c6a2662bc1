package command

import (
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
	Blur // the deadline may have been set anew
	Flush
)

type effector = func(c *Command, effects []Effect, args []string, got *reply.Value) []Effect

// AppendEffects appends what args did to deadlines, given their reply. With no
// reply yet, it is what they do if they succeed.
func (c *Command) AppendEffects(effects []Effect, args []string, got *reply.Value) []Effect {
	if c.effects == nil || !c.Accepts(len(args)) || got != nil && got.Kind == reply.Error {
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

// expiry reads an amount in the unit that an option such as EX names.
func expiry(option, amount string) (Effect, bool) {
	n, err := strconv.ParseInt(amount, 10, 64)
	const most = 1 << 52 // far enough, and safe to scale
	n = max(-most, min(n, most))
	switch option = strings.ToUpper(option); option {
	case "EX", "EXAT":
		n *= 1000
	case "PX", "PXAT":
	default:
		return Effect{}, false
	}
	return Effect{Op: Expire, MS: n, Absolute: strings.HasSuffix(option, "AT")}, err == nil
}

func refused(got *reply.Value) bool {
	return got != nil && got.Kind == reply.Integer && (got.Text == "0" || got.Text == "-2")
}

// onTargets applies one effect to each target that the reply does not refuse.
func (c *Command) onTargets(effects []Effect, effect Effect, args []string, got *reply.Value) []Effect {
	targets := c.Targets(args)
	for i, target := range targets {
		outcome := got
		if got != nil && target.IsField && len(got.Items) == len(targets) {
			outcome = &got.Items[i]
		}
		if !refused(outcome) {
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

func sets(_ *Command, effects []Effect, args []string, got *reply.Value) []Effect {
	key := Target{Key: args[1]}
	if got != nil && len(args) > 3 {
		// With GET, the reply is the old value: nil means that the key was missing.
		missing, has := got.Kind == reply.Nil, func(option string) bool { return IndexOf(args, 3, option) > 0 }
		if !has("GET") && missing || has("GET") && (has("NX") && !missing || has("XX") && missing) {
			return effects
		}
	}
	if IndexOf(args, 3, "KEEPTTL") > 0 {
		return effects
	}
	effects = append(effects, Effect{Op: Replace, Target: key})
	if effect, ok := optionalExpiry(args[3:]); ok {
		effect.Target = key
		effects = append(effects, effect)
	}
	return effects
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

// persists clears the deadlines of the fields named, or else of the first key.
func persists(c *Command, effects []Effect, args []string, _ *reply.Value) []Effect {
	if c.Fields != nil {
		return c.onTargets(effects, Effect{Op: Persist}, args, nil)
	}
	return append(effects, Effect{Op: Persist, Key: args[1]})
}

func carries(op Op) effector {
	return func(_ *Command, effects []Effect, args []string, got *reply.Value) []Effect {
		if refused(got) || IndexOf(args, 3, "DB") > 0 {
			return effects
		}
		return append(effects, Effect{Op: op, Key: args[1], To: args[2]})
	}
}

func flushes(_ *Command, effects []Effect, _ []string, _ *reply.Value) []Effect {
	return append(effects, Effect{Op: Flush})
}
