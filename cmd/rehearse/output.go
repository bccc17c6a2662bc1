package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/report"
	"github.com/rehearse/rehearse/harness/result"
)

// outputFlags are the flags of every command that ends in a report. Bad values
// are refused while the flags are parsed, before any work is done.
type outputFlags struct {
	format  formatFlag
	files   reportFiles
	verbose bool
	claims  bool
	listed  categoriesFlag
	// tolerated holds those of --tolerate and, once it is read, of the configuration.
	tolerated categoriesFlag
}

func (o *outputFlags) add(cmd *cobra.Command) {
	o.format = formatFlag(report.Text)
	flags := cmd.Flags()
	flags.Var(&o.format, "format", "what to print: "+strings.Join(report.Formats(), ", "))
	flags.Var(&o.files, "output", "also write a report to a file, as in junit=report.xml (repeatable)")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "list every check, not only the problems")
	flags.BoolVar(&o.claims, "claims", false, "list each claim with its verdict and evidence")
	o.tolerated.add(cmd, "tolerate", "do not fail on unverified checks of these categories, as in fresh-start,module")
	o.listed.add(cmd, "list", "list the unverified checks of these categories, however many")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Formats(), cobra.ShellCompDirectiveNoFileComp))
}

// configure takes up what the configuration says of reports.
func (o *outputFlags) configure(config harness.Config) {
	o.tolerated = append(o.tolerated, config.Tolerate...)
}

// write prints the report and writes its files. It returns the report's
// exitCode when that is not 0.
func (o *outputFlags) write(cmd *cobra.Command, r *result.Report) error {
	return o.writeTo(cmd.OutOrStdout(), r)
}

// writeTo is write for a command whose stdout is taken.
func (o *outputFlags) writeTo(w io.Writer, r *result.Report) error {
	r.Tolerate(o.tolerated...)
	opts := report.Options{Verbose: o.verbose, List: o.listed, Claims: o.claims, Root: cmp.Or(os.Getenv("GITHUB_WORKSPACE"), os.Getenv("CI_PROJECT_DIR"))}
	var err error
	// Files come first: a closed pipe on stdout ends the process.
	for _, file := range o.files.reports {
		if failure := file.write(r, opts); failure != nil {
			err = errors.Join(err, fmt.Errorf("writing the %s report: %w", file.format, failure))
		}
	}
	opts.Color = wantsColor(w)
	if err = errors.Join(err, report.Write(w, report.Format(o.format), r, opts)); err != nil {
		return err
	}
	if code := r.ExitCode(); code != result.ExitOK {
		return exitCode(code)
	}
	return nil
}

type formatFlag report.Format

func (f *formatFlag) String() string { return string(*f) }
func (f *formatFlag) Type() string   { return "FORMAT" }

func (f *formatFlag) Set(name string) error {
	*f = formatFlag(strings.ToLower(name))
	return report.Format(*f).Validate()
}

type reportFile struct {
	format formatFlag
	path   string
}

func (f reportFile) write(r *result.Report, opts report.Options) error {
	// Replacing the file behind /dev/stderr, say, would lose what else goes there.
	if target, err := os.Stat(f.path); err == nil {
		for _, stream := range []*os.File{os.Stdout, os.Stderr} {
			if info, err := stream.Stat(); err == nil && os.SameFile(target, info) {
				return report.Write(stream, report.Format(f.format), r, opts)
			}
		}
	}
	var content bytes.Buffer
	if err := report.Write(&content, report.Format(f.format), r, opts); err != nil {
		return err
	}
	return harness.WriteFile(f.path, content.Bytes())
}

type reportFiles struct {
	reports []reportFile
	outputs
}

func (f *reportFiles) String() string { return "" }
func (f *reportFiles) Type() string   { return "FORMAT=FILE" }

func (f *reportFiles) Set(value string) error {
	name, path, _ := strings.Cut(value, "=")
	if path == "" {
		return errors.New("give a format and a file, as in junit=report.xml")
	}
	file := reportFile{path: path}
	if err := file.format.Set(name); err != nil {
		return err
	}
	f.reports = append(f.reports, file)
	return f.add(path, "the "+string(file.format)+" report", holdsReport(path))
}

// previewTo returns where --diff goes, or nil without it. A terminal gets the
// page's control characters spelt out; anything else, the exact bytes for patch.
func previewTo(cmd *cobra.Command, diff bool) io.Writer {
	if !diff {
		return nil
	}
	if file, ok := cmd.OutOrStdout().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return safeWriter{file}
	}
	return cmd.OutOrStdout()
}

// safeWriter applies report.Safe to each write, which must hold whole lines.
type safeWriter struct{ to io.Writer }

func (w safeWriter) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.to, report.Safe(string(p)))
	return len(p), err
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// wantsColor reports whether text written to w should be coloured.
func wantsColor(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }

// newProgress returns a function for Options.Progress. A short run shows
// nothing. A long one keeps a line up to date on a terminal, and elsewhere adds
// a line now and then.
func newProgress(cmd *cobra.Command) func(done, total int, finished result.Case) {
	return (&progress{w: cmd.ErrOrStderr(), live: isTerminal(cmd.ErrOrStderr()), last: time.Now()}).update
}

type progress struct {
	w      io.Writer
	live   bool
	last   time.Time
	shown  bool
	failed int
}

func (p *progress) update(done, total int, finished result.Case) {
	const eraseLine = "\r\x1b[K"
	p.failed += finished.Tally().Fail
	if done >= total {
		if p.live && p.shown {
			fmt.Fprint(p.w, eraseLine)
		}
		p.shown, p.failed = false, 0
		return
	}
	pause := 10 * time.Second
	if p.live {
		pause = 200 * time.Millisecond
	}
	if time.Since(p.last) < pause {
		return
	}
	line := fmt.Sprintf("%d of %d done", done, total)
	if p.failed > 0 {
		line += fmt.Sprintf(", %d failed", p.failed)
	}
	if p.live {
		fmt.Fprint(p.w, eraseLine, line)
	} else {
		fmt.Fprintln(p.w, line)
	}
	p.last, p.shown = time.Now(), true
}
