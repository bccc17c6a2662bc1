package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// bench times whole processes: the built rehearse, and redis-cli beside it.
type bench struct{ rehearse, server string }

func newBench(b *testing.B) bench {
	b.Helper()
	built := filepath.Join(b.TempDir(), "rehearse")
	if out, err := exec.Command("go", "build", "-o", built, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	server, err := serverSource(b, "conda:redis-server=8.8.0")
	if err != nil {
		b.Fatal(err)
	}
	return bench{rehearse: built, server: server}
}

// timeProcess times one process, which must end with that exit code.
func timeProcess(b *testing.B, folder string, exit int, program string, args ...string) time.Duration {
	b.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = folder
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != exit {
		b.Fatalf("%s %q: %v, want exit code %d", program, args, err, exit)
	}
	return time.Since(start)
}

func (bench) write(b *testing.B, folder string, files map[string]string) {
	b.Helper()
	for name, content := range files {
		file := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o600)); err != nil {
			b.Fatal(err)
		}
	}
}

// recorded writes the files, and returns them with their replies.
func (n bench) recorded(b *testing.B, folder string, files map[string]string) map[string]string {
	b.Helper()
	n.write(b, folder, files)
	timeProcess(b, folder, 0, n.rehearse, "record", "--server", n.server, ".")
	whole := map[string]string{}
	for name := range files {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			b.Fatal(err)
		}
		whole[name] = string(content)
	}
	return whole
}

// pipeScript is what an author would script today. Like rehearse it starts its
// own server, but the start is timed only when it is asked for.
const pipeScript = `
start=$(date +%s%N)
"$0/redis-server" --port 0 --unixsocket sock --save "" >/dev/null & trap "kill -9 $!" EXIT
until [ -S sock ]; do sleep 0.001; done
[ "$1" = with-start ] || start=$(date +%s%N)
for f in *.in; do "$0/redis-cli" -s sock --no-raw <"$f" | diff -u "${f%.in}.want" - >/dev/null; done
echo "$(($(date +%s%N) - start))ns" >elapsed; rm sock`

// piped returns a function that times redis-cli piped into diff on the same files.
func (n bench) piped(b *testing.B, files map[string]string, mode string) func() time.Duration {
	b.Helper()
	folder, split := b.TempDir(), map[string]string{}
	for name, content := range files {
		var in, want strings.Builder
		for line := range strings.Lines(content) {
			if command, ok := strings.CutPrefix(line, benchPrompt); ok {
				in.WriteString(command)
			} else {
				want.WriteString(line)
			}
		}
		split[name+".in"], split[name+".want"] = "FLUSHALL\n"+in.String(), "OK\n"+want.String()
	}
	n.write(b, folder, split)
	return func() time.Duration {
		timeProcess(b, folder, 0, "bash", "-c", pipeScript, filepath.Dir(n.server), mode)
		text, _ := os.ReadFile(filepath.Join(folder, "elapsed"))
		elapsed, err := time.ParseDuration(strings.TrimSpace(string(text)))
		if err != nil {
			b.Fatal(err)
		}
		return elapsed
	}
}

func medianMS(times []time.Duration) float64 {
	return float64(slices.Sorted(slices.Values(times))[len(times)/2]) / float64(time.Millisecond)
}

func BenchmarkCheck(b *testing.B) {
	n := newBench(b)
	for _, work := range []struct {
		name, baseline string
		files          map[string]string
	}{
		{"one-small-file", "with-start", sessions(1, 6)},
		{"230-files", "running", sessions(230, 6)},
		{"2300-files", "running", sessions(2300, 6)},
		{"10000-steps", "running", sessions(1, 10_000)},
		{"100000-steps", "running", sessions(1, 100_000)},
		{"reply-of-50000", "running", longList(50_000)},
		{"reply-of-500000", "running", longList(500_000)},
		{"6000-pages", "", site(6000, 400)},
	} {
		b.Run(work.name, func(b *testing.B) {
			folder := b.TempDir()
			files := n.recorded(b, folder, work.files)
			var ours, theirs []time.Duration
			var piped func() time.Duration
			if work.baseline != "" {
				piped = n.piped(b, files, work.baseline)
			}
			for b.Loop() {
				if ours = append(ours, timeProcess(b, folder, 0, n.rehearse, "check", "--server", n.server)); piped != nil {
					theirs = append(theirs, piped())
				}
			}
			b.ReportMetric(0, "ns/op")
			if b.ReportMetric(medianMS(ours), "ms"); piped != nil {
				b.ReportMetric(medianMS(theirs), "redis-cli-ms")
				b.ReportMetric(medianMS(theirs)/medianMS(ours), "times-faster")
			}
		})
	}
}

func BenchmarkFeatures(b *testing.B) {
	n := newBench(b)
	for size, blank := range map[string]map[string]string{"230-files": sessions(230, 6), "100000-steps": sessions(1, 100_000)} {
		folder, wrong := b.TempDir(), map[string]string{}
		right := n.recorded(b, folder, blank)
		for name, content := range right {
			wrong[name] = strings.ReplaceAll(content, "(integer) 1\n", "(integer) -9\n")
		}
		for _, feature := range []struct {
			files map[string]string
			exit  int
			args  string
		}{
			{blank, 0, "record ."}, {wrong, 1, "check"}, {wrong, 0, "check --update"}, {wrong, 1, "check --diff"}, {right, 1, "audit"},
			{wrong, 1, "check --format=json"}, {wrong, 1, "check --format=junit"}, {wrong, 1, "check --format=github"}, {wrong, 1, "check --format=html"},
			{wrong, 0, "check --baseline=known --write-baseline"}, {wrong, 0, "check --baseline=known"},
		} {
			b.Run(size+"/"+feature.args, func(b *testing.B) {
				var times []time.Duration
				for b.Loop() {
					n.write(b, folder, feature.files)
					times = append(times, timeProcess(b, folder, feature.exit, n.rehearse, append(strings.Fields(feature.args), "--server", n.server)...))
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(medianMS(times), "ms")
			})
		}
	}
}
