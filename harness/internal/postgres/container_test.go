package postgres

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rehearse/rehearse/harness/internal/engine"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

const standIn = "rehearse-test-postgres:stand-in"

func docker(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("docker", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("docker %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func running(t *testing.T) string {
	t.Helper()
	return docker(t, "ps", "--all", "--filter", "label="+engine.Label, "--filter", "ancestor="+standIn, "--format", "{{.Ports}}.")
}

// TestContainer needs an engine, such as that of .ci/engine, and Debian's PostgreSQL.
func TestContainer(t *testing.T) {
	if os.Getenv("HOLD_A_DATABASE") != "" {
		open(t.Context(), t, standIn)
		fmt.Println("ready")
		time.Sleep(time.Minute)
		return
	}
	bins, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	if len(bins) == 0 || exec.Command(servertest.Tool(t, "docker"), "version").Run() != nil {
		servertest.Missing(t, "no container engine is running, or Debian's PostgreSQL is not installed")
	}
	if out, err := exec.Command("testdata/stand-in.sh", bins[0], standIn).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Cleanup(func() { docker(t, "rmi", "--force", standIn, standIn+"-broken") })

	t.Run("is private and is removed", func(t *testing.T) {
		db := open(t.Context(), t, standIn)
		query(t, db.URL, "SELECT version()")
		if ports := running(t); !strings.HasPrefix(ports, "127.0.0.1:") || strings.Contains(ports, ",") {
			t.Errorf("published at %q", ports)
		}
		if _, err := pgx.Connect(t.Context(), strings.Replace(db.URL, "@", "-wrong@", 1)); err == nil {
			t.Error("a wrong password works")
		}
		if err := db.Close(); err != nil || running(t) != "" {
			t.Errorf("Close = %v, leaving %q", err, running(t))
		}
	})
	t.Run("says why it did not start", func(t *testing.T) {
		if _, err := Open(t.Context(), standIn+"-broken", ignore); err == nil || !strings.Contains(err.Error(), "no-such-server") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("dies with a killed harness", func(t *testing.T) {
		holder := exec.Command(os.Args[0], "-test.run=^TestContainer$")
		holder.Env = append(os.Environ(), "HOLD_A_DATABASE=1")
		stdout, _ := holder.StdoutPipe()
		if err := holder.Start(); err != nil {
			t.Fatal(err)
		}
		said, _ := bufio.NewReader(stdout).ReadString('\n')
		before := running(t)
		_ = holder.Process.Kill()
		_ = holder.Wait()
		if said != "ready\n" || before == "" {
			t.Fatalf("the holder said %q and ran %q", said, before)
		}
		for deadline := time.Now().Add(time.Minute); running(t) != ""; time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the container is still there")
			}
		}
	})
}
