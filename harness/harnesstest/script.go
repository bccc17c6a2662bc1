package harnesstest

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
)

// WithCommands returns params with three more commands:
//
//	[!] replay PATH...  check documents, each on a clean server; the report is stdout
//	redis-start         give the script an empty server, and set $REDIS_URL
//	[!] redis ARG...    send one command to that server; stdout is what redis-cli shows
//
// Only a false reply satisfies "! replay", and only an error reply "! redis".
func WithCommands(t testing.TB, params testscript.Params) testscript.Params {
	t.Helper()
	s := scripts{t.Context(), open(t), Options(t).Config.Tolerate}
	commands := map[string]func(*testscript.TestScript, bool, []string){
		"replay": s.replay, "redis-start": s.start, "redis": s.send,
	}
	maps.Copy(commands, params.Cmds)
	setup := params.Setup
	params.Cmds, params.Setup = commands, func(env *testscript.Env) error {
		env.Values[stateKey{}] = &state{}
		if setup == nil {
			return nil
		}
		return setup(env)
	}
	return params
}

// scripts is what all the scripts of one test share.
type scripts struct {
	ctx       context.Context
	session   *harness.Session
	tolerated []result.Category
}

// state is one script's own.
type state struct{ console *harness.Console }

type stateKey struct{}

func stateOf(ts *testscript.TestScript) *state { return ts.Value(stateKey{}).(*state) }

func (s scripts) replay(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) == 0 {
		ts.Fatalf("usage: replay PATH...")
	}
	if stateOf(ts).console != nil && s.session.Server().Kind == "url" {
		ts.Fatalf("replay needs a clean server, and redis-start has taken the only one")
	}
	paths := make([]string, len(args))
	for i, arg := range args {
		paths[i] = ts.MkAbs(arg)
	}
	run, err := s.session.Check(s.ctx, paths)
	ts.Check(err)
	checked := result.NewReport(run)
	checked.Tolerate(s.tolerated...)
	ts.Check(report.Write(ts.Stdout(), report.Text, checked, report.Options{}))
	if code := checked.ExitCode(); negated && code != result.ExitFalse {
		ts.Fatalf("no reply was found false")
	} else if !negated && code != result.ExitOK {
		ts.Fatalf("the replay did not pass")
	}
}

func (s scripts) start(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) > 0 || stateOf(ts).console != nil {
		ts.Fatalf("usage: redis-start, once a script")
	}
	console, err := s.session.Console(s.ctx)
	ts.Check(err)
	ts.Defer(console.Close)
	stateOf(ts).console = console
	ts.Setenv("REDIS_URL", console.URL())
}

func (s scripts) send(ts *testscript.TestScript, negated bool, args []string) {
	console := stateOf(ts).console
	if len(args) == 0 || console == nil {
		ts.Fatalf("usage: redis ARG..., after redis-start")
	}
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = reply.Quote(arg)
	}
	answer := console.Type(s.ctx, strings.Join(quoted, " "))
	fmt.Fprintln(ts.Stdout(), answer)
	unanswered := strings.HasPrefix(answer, "(not run)") || strings.HasPrefix(answer, "(stopped)")
	if unanswered || strings.HasPrefix(answer, "(error)") != negated {
		ts.Fatalf("unexpected reply: %s", answer)
	}
}
