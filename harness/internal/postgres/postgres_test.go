package postgres

import (
	"context"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

func ignore(string) {}

func open(ctx context.Context, t *testing.T, spec string) *Database {
	t.Helper()
	db, err := Open(ctx, spec, ignore)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func query(t *testing.T, address, sql string, args ...any) (answer string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if err := conn.QueryRow(t.Context(), sql, args...).Scan(&answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestEachLabGetsASchemaThatGoesEvenAfterAnInterrupt(t *testing.T) {
	given := os.Getenv("REHEARSE_POSTGRES")
	if !strings.Contains(given, "://") {
		servertest.Missing(t, "REHEARSE_POSTGRES is not set to a URL")
	}
	ctx, interrupt := context.WithCancel(t.Context())
	first, second := open(ctx, t, given), open(t.Context(), t, " "+given+"\r\n")
	for _, db := range []*Database{first, second} {
		if err := execute(ctx, db.URL, "CREATE TABLE same_name (n int)"); err != nil {
			t.Fatal(err)
		}
	}
	schema := query(t, first.URL, "SELECT current_schema()")

	interrupt()
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	if left := query(t, given, "SELECT count(*)::text FROM pg_namespace WHERE nspname = $1", schema); left != "0" {
		t.Errorf("%s is still there", schema)
	}
	query(t, second.URL, "SELECT count(*)::text FROM same_name")
}

func TestSearchPathKeepsTheRestOfTheURL(t *testing.T) {
	for given, want := range map[string]string{
		"postgres://u:p%2Fw@h/db":                        "postgres://u:p%2Fw@h/db?options=-csearch_path%3Ds",
		"postgresql://h?password=a+b&search_path=public": "postgresql://h?options=-csearch_path%3Ds&password=a%2Bb",
		"POSTGRES://h/db?options=-c%20work_mem%3D1MB":    "postgres://h/db?options=-c%20work_mem%3D1MB%20-csearch_path%3Ds",
	} {
		if got, err := withSearchPath(given, "s"); got != want {
			t.Errorf("%s: got %s, %v; want %s", given, got, err, want)
		}
	}
}

func TestErrorsNeverQuoteThePassword(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	for _, spec := range []string{
		"postgres://u:hunter2@HOST/db",
		"postgres://u@HOST/db?password=hunter2",
		"postgres://u:hunter2@HOST/db?sslmode=nonsense",
		"postgres://u:hunter2%zz@HOST/db",
		"postgres://u:12/hunter2@HOST/db",
		"postgres://u:12#hunter2@HOST/db",
		"postgres://u:p@HOST/hunter2@HOST/db",
		"postgres://u:12?hunter2@HOST/db",
		"postgre://u:hunter2@HOST/db",
		"u:hunter2@HOST/db",
		"user=u password=hunter2",
	} {
		_, err := Open(t.Context(), strings.Replace(spec, "HOST", listener.Addr().String(), 1), ignore)
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "PostgreSQL") {
			t.Errorf("%s: %v", spec, err)
		}
	}
}
