package lab

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/result"
)

// RedisURL is the address of the lab's server.
func (t *T) RedisURL() string { return t.env.RedisURL }

// NewClient returns another client, closed when the lab ends. Its commands
// appear on the timeline, but unlike those of T.Redis its errors are the
// caller's to handle: use it where an error is part of the story.
func (t *T) NewClient(adjust ...func(*redis.Options)) *redis.Client {
	return t.connect(hook{t: t}, adjust...)
}

func (t *T) connect(h redis.Hook, adjust ...func(*redis.Options)) *redis.Client {
	options := t.options
	for _, f := range adjust {
		f(&options)
	}
	client := redis.NewClient(&options)
	if h != nil {
		client.AddHook(h)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.clients = append(t.clients, client)
	return client
}

type quietKey struct{}

// Quiet returns a context whose commands are left off the timeline.
func Quiet(ctx context.Context) context.Context { return context.WithValue(ctx, quietKey{}, true) }

// hook puts a client's commands on the timeline.
type hook struct {
	t      *T
	strict bool // an error stops the run
}

func (hook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h hook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		err := next(ctx, cmd)
		h.answered(ctx, err, cmd)
		return err
	}
}

func (h hook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		err := next(ctx, cmds)
		h.answered(ctx, err, cmds...)
		return err
	}
}

func (h hook) answered(ctx context.Context, err error, cmds ...redis.Cmder) {
	// go-redis's handshake carries the password, and it follows NOSCRIPT with EVAL.
	if len(cmds) == 0 || cmds[0].Name() == "hello" || cmds[0].Name() == "auth" || redis.HasErrorPrefix(err, "NOSCRIPT") {
		return
	}
	if h.strict {
		errs := []error{err}
		for _, cmd := range cmds {
			errs = append(errs, cmd.Err())
		}
		for _, err := range errs {
			if err != nil && !errors.Is(err, redis.Nil) && !errors.Is(err, redis.TxFailedErr) {
				h.t.Must(fmt.Errorf("%s: %w", h.t.describe(cmds), err))
			}
		}
	}
	if ctx.Value(quietKey{}) == nil && h.t.ctx.Err() == nil {
		h.t.recorder.Add(result.Event{Command: h.t.describe(cmds)})
	}
}

// describe writes commands on one line, without the bodies of scripts.
func (t *T) describe(cmds []redis.Cmder) string {
	lines := make([]string, len(cmds))
	for i, cmd := range cmds {
		words := []string{strings.ToUpper(cmd.Name())}
		for _, arg := range cmd.Args()[1:] {
			words = append(words, describeArgument(arg))
		}
		if strings.HasPrefix(words[0], "EVAL") && len(words) > 1 {
			words[1] = t.scriptName(fmt.Sprint(cmd.Args()[1]))
		}
		lines[i] = strings.Join(words, " ")
	}
	return strings.Join(lines, "; ")
}

// scriptName names a script, given as its body or its hash, by the comment that
// it starts with.
func (t *T) scriptName(script string) string {
	if comment, ok := strings.CutPrefix(script, "-- "); ok {
		name, _, _ := strings.Cut(comment, "\n")
		script = redis.NewScript(script).Hash()
		t.scripts.Store(script, name)
	}
	if name, known := t.scripts.Load(script); known {
		return fmt.Sprintf("<%s>", name)
	}
	return "<script>"
}

func describeArgument(arg any) string {
	if raw, ok := arg.([]byte); ok {
		arg = string(raw)
	}
	word := fmt.Sprint(arg)
	if short := fmt.Sprintf("%.60s", word); short != word {
		word = short + "…"
	}
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r == ' ' || !strconv.IsPrint(r) }) {
		return strconv.Quote(word)
	}
	return word
}
