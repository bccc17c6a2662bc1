package page

import (
	"cmp"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/match"
	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/observe/observetest"
	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

var update = flag.Bool("update", false, "record the modules' replies anew, on the server that REHEARSE_TEST_SERVER names")

const observed = "../../../testdata/modules/observed.txt"

func hasVerdicts(t *testing.T, p pagetest.Page, got result.Case) {
	t.Helper()
	if pagetest.Verdicts(got) != p.Verdicts || got.Error != "" || !strings.Contains(pagetest.Describe(got), p.Mentions) {
		t.Errorf("verdicts %s, want %s and a mention of %q%s", pagetest.Verdicts(got), p.Verdicts, p.Mentions, pagetest.Describe(got))
	}
}

// Where the server lacks a page's module, no step that needs it may get a verdict.
func TestModulePages(t *testing.T) {
	s := Checker{Pool: servertest.ModulePool(t)}
	lacks := func(c *command.Command) bool {
		return c.Module != "" && !slices.ContainsFunc(s.Pool.Info().Modules, func(name string) bool { return command.ModuleName(name) == c.Module })
	}
	for _, p := range pagetest.ModulePages(t) {
		t.Run(p.Name, func(t *testing.T) {
			got, lacking := s.CheckDocument(t.Context(), p.Name, p.Content), false
			for _, check := range got.Checks {
				if !lacks(command.Lookup(strings.Fields(check.Title))) {
					continue
				}
				if lacking = true; check.Status != result.Unverified && check.Status != result.Skipped {
					t.Errorf("line %d: %s, though the server lacks its module", check.Line, check.Status)
				}
			}
			if !lacking {
				hasVerdicts(t, p, got)
			}
		})
	}
}

func recordModulePages(t *testing.T) {
	t.Helper()
	s, archive := Checker{Pool: servertest.ModulePool(t)}, &txtar.Archive{Comment: []byte("What the modules replied to each page. See README.md.\n\n")}
	for _, p := range pagetest.ModulePages(t) {
		if read := Read(p.Name, p.Content, transcript.Options{}); !read.Casual() {
			archive.Files = append(archive.Files, txtar.File{Name: p.Name, Data: observetest.Record(t, s.inquire(t.Context(), read, ToCheck).try(reading{}).run)})
		}
	}
	if err := os.WriteFile(observed, txtar.Format(archive), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestRecordedModules(t *testing.T) {
	if *update {
		recordModulePages(t)
	}
	recordings := txtar.Parse(pagetest.MustRead(t, observed)).Files
	for _, p := range pagetest.ModulePages(t) {
		read := Read(p.Name, p.Content, transcript.Options{})
		if read.Casual() { // its premises take replays
			continue
		}
		t.Run(p.Name, func(t *testing.T) {
			at := slices.IndexFunc(recordings, func(f txtar.File) bool { return f.Name == p.Name })
			if at < 0 {
				t.Fatal("it has no recording")
			}
			run := observe.NewRun(read.Page, result.Server{Name: "redis", Version: pagetest.Version})
			observetest.Recall(t, run, recordings[at].Data)
			options := match.Options{Options: state.Options{TypingDelay: 30 * time.Second}, Now: time.Now(), Mend: true}
			judged := match.Judge(run, options)
			hasVerdicts(t, p, result.Case{Checks: judged.Checks})

			for i, step := range run.Steps {
				if p.Name == "left-to-chance.redis" && (step.Command.ReadsIndex || step.Command.RunsScript) && step.Want == nil && judged.Fixes[i].Refusal == "" {
					t.Errorf("line %d would be recorded, though its reply varies", step.Line)
				}
			}

			// Each reply that would be written must be true in its turn.
			run.Steps = slices.Clone(run.Steps)
			for i, fix := range judged.Fixes {
				if fix.Replies != nil {
					run.Steps[i] = run.Steps[i].WithReply(fix.Replies)
				}
			}
			for i, check := range match.Judge(run, options).Checks {
				if judged.Fixes[i].Replies != nil && check.Status != result.Pass && run.Steps[i].Command.Family != command.Samples {
					t.Errorf("line %d, once mended: %s; %s", check.Line, check.Status, cmp.Or(check.Reason, check.Got))
				}
			}
		})
	}
}
