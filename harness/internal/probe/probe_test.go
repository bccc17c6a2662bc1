package probe

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

const plainSpec = `version = 1
login = { path = "/login", form = { user = "ann", password = "secret" } }
signed_in = { path = "/me" }
write = { method = "post", path = "/cart" }
logout = { method = "POST", path = "/logout" }
`

// A trial is an app with some traits, probed with plainSpec after some replacements.
type trial struct {
	traits string
	edits  []string
	// verdicts has a letter for each check, in the order of checks.
	verdicts, mention string
}

func (tc trial) run(t *testing.T, pool *server.Pool) {
	spec, err := Parse("probe.toml", []byte(strings.NewReplacer(tc.edits...).Replace(plainSpec)))
	if err != nil {
		t.Error(err)
		return
	}
	got, err := Run(t.Context(), pool, spec, App{Command: os.Args[:1], Env: []string{traitsVariable + "=" + tc.traits}, Log: func(string) {}})
	if err != nil {
		got.Error = err.Error()
	}
	told := pagetest.Describe(got)
	if got.Timeline != nil {
		for _, event := range got.Timeline.Events {
			told += fmt.Sprintf("\n%s|%s%s", event.Story, event.Note, event.Command)
		}
	}
	if pagetest.Verdicts(got) != tc.verdicts || !strings.Contains(told, tc.mention) || (got.Timeline != nil) != (got.Tally().Fail > 0) {
		t.Errorf("%q %q: %s, want %s and %q\n%s", tc.traits, tc.edits, pagetest.Verdicts(got), tc.verdicts, tc.mention, told)
	}
}

func runAll(t *testing.T, trials []trial) {
	pool := servertest.Open(t, servertest.Binary(t, pagetest.Version))
	var group errgroup.Group
	group.SetLimit(12) // they mostly wait
	for _, tc := range trials {
		group.Go(func() error {
			tc.run(t, pool)
			return nil
		})
	}
	_ = group.Wait()
}

func TestASoundAppPassesHoweverItKeepsItsSessions(t *testing.T) {
	t.Parallel()
	const sound = "ppppppp"
	runAll(t, []trial{
		{"one-connection", nil, sound, ""},
		{"hashed database-3 slides-late", nil, sound, ""},
		{"one-hash subscribes", nil, sound, ""},
		{"locks capped", nil, sound, ""},
		{"csrf", []string{
			`user = "ann"`, `csrf = "{csrf}"`, `"/cart"`, `"/cart?csrf={csrf}"`,
			`"/logout" }`, `"/logout", headers = { X-Token = "{csrf}" } }` + "\n" + `tokens.csrf = { path = "/form", pattern = 'value="(.*)"' }`,
		}, sound, ""},
		{"no-slide", []string{"version = 1", "version = 1\nskip = [\"Sliding\"]"}, "ppspppp", ""},
	})
}

func TestAnAppWithOneFaultFailsThatCheck(t *testing.T) {
	t.Parallel()
	runAll(t, []trial{
		{"keeps-id", nil, "fpppppp", "rehearse lab run sessions/rotation"},
		{"keeps-id lazy", nil, "fpppppp", "POST /cart"},
		{"adopts", nil, "fpppppp", "takes over any id"},
		{"no-ttl", nil, "pfuuppp", "with no deadline"},
		{"date-for-ttl", nil, "pfppppp", "years to live"},
		{"two-steps", nil, "pfppppp", "a crash in between"},
		{"write-drops-ttl", nil, "pfppppp", "takes away the deadline"},
		{"lasting-part", nil, "pfppppp", `creates "profile:`},
		{"no-slide", nil, "ppfpppp", "still ends when the login said"},
		{"fixed-end", nil, "ppfpppp", "still ends when the login said"},
		{"cached", nil, "ppffppp", "has run out in Redis"},
		{"cookie-only", nil, "ppppfup", "mend logout first"},
		{"blind-write one-connection", nil, "pppppfp", "second instance|  DEL session:"},
		{"blind-write own-secret", nil, "pppppfp", "POST /cart is held before SET"},
		{"blind-write own-secret one-connection", nil, "pppppup", "give both the same secret"},
		{"late-write", nil, "pppppfp", ""},
		{"readable no-same-site", nil, "ppppppf", "can read it; sid has no SameSite"},
		{"short-id", nil, "ppppppf", "can be guessed"},
		{"one-id", nil, "ppppppf", "the same cookie"},
		{"counted-id", nil, "ppppppf", "can be guessed"},
	})
}

func TestAnAppThatCannotBeProbedGetsNoVerdict(t *testing.T) {
	t.Parallel()
	runAll(t, []trial{
		{"broken", nil, "-", "before it listened\nno settings"},
		{"in-memory", nil, "-", "probe.toml:2: the session is not in Redis"},
		{"", []string{"secret", "wrong"}, "-", "probe.toml:2: the login does not sign in: POST /login answered 401"},
		{"", []string{"/me", "/form"}, "-", "probe.toml:3: GET /form answers 200 OK to a visitor"},
		{"", []string{"/cart", "/basket"}, "-", "probe.toml:4: POST /basket answers 404"},
		{"", []string{"/logout", "/crash"}, "-", "probe.toml:5: POST /crash got no answer: the app ended (exit status 3)\nout of tea"},
	})
}

func TestABadFileNamesItsLine(t *testing.T) {
	for _, tc := range []struct{ old, new, want string }{
		{"version = 1", "", "probe.toml:1: the file must say version = 1"},
		{"version = 1", "version = 2\nnovel = 1", "probe.toml:1: version 2 needs a newer rehearse"},
		{"signed_in", "signedin", `probe.toml:3: unknown key "signedin"; did you mean "signed_in"?`},
		{"logout =", "# logout =", "logout is missing"},
		{`"/me"`, `"http://example.com/me"`, "probe.toml:3: signed_in needs a path that starts with /"},
		{`"/me"`, `"@example.com/"`, "probe.toml:3: signed_in needs a path"},
		{`"ann"`, `"{name}"`, "probe.toml:2: login has {name}, but there is no tokens.name"},
		{"version = 1", "version = 1\nrun = \"node app.mjs\"", `probe.toml:2: this takes a list, as in ["a", "b"], and not a string`},
		{`"post"`, `"po st"`, `probe.toml:4: "PO ST" is not an HTTP method`},
		{`"/cart"`, `"/cart", form = {a = 1}, json = [1]`, "probe.toml:4: write can have a form or json"},
		{`"/cart"`, `"/cart", headers = {a = "b\nc: d"}`, "probe.toml:4: \"a: b\\nc: d\" cannot be sent as a header"},
		{`"/logout" }`, `"/logout" }` + "\nskip = [\"slide\"]", `probe.toml:6: there is no check "slide"`},
		{`"/logout" }`, `"/logout" }` + "\n[tokens.csrf]\npattern = 'a'", "probe.toml:6: the token csrf needs"},
		{`"/logout" }`, `"/logout" }` + "\n[tokens.csrf]\npattern = '('", "probe.toml:7: "},
	} {
		content := "\ufeff" + strings.ReplaceAll(strings.Replace(plainSpec, tc.old, tc.new, 1), "\n", "\r\n")
		if _, err := Parse("probe.toml", []byte(content)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("with %s: %v, want %s", tc.new, err, tc.want)
		}
	}
}

func TestTheTemplateIsValidWithAndWithoutItsOptions(t *testing.T) {
	all := strings.NewReplacer("# write", "write", "# skip", "skip", "# headers", "headers", "# tokens", "tokens").Replace(string(Template))
	for _, content := range []string{string(Template), all} {
		if spec, err := Parse("probe.toml", []byte(content)); err != nil || (spec.Write != nil) != (content == all) {
			t.Errorf("%v in\n%s", err, content)
		}
	}
}
