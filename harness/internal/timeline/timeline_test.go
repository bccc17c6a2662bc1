package timeline

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/result"
)

func connect(t *testing.T, version string) *redis.Client {
	t.Helper()
	server, err := servertest.Open(t, servertest.Binary(t, version)).Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	options, err := ClientOptions(server.URL())
	if err != nil {
		t.Fatal(err)
	}
	client := redis.NewClient(options)
	t.Cleanup(func() { client.Close() })
	return client
}

func summary(t *testing.T, client *redis.Client, earlier []result.Life) (lives []result.Life, names []string) {
	t.Helper()
	lives, err := sampleAfter(t.Context(), client, earlier)
	if err != nil {
		t.Fatal(err)
	}
	for _, life := range lives {
		names = append(names, fmt.Sprintf("%s.%s %t", life.Key, life.Field, life.RemainingMS != result.NoExpiry))
	}
	return lives, names
}

func TestSampleListsKeysAndTimedFields(t *testing.T) {
	ctx, client := t.Context(), connect(t, "")
	if lives, _ := summary(t, client, nil); len(lives) != 0 {
		t.Fatalf("an empty server has %v", lives)
	}
	client.HSet(ctx, "h", "plain", 1, "sudo", 1)
	client.HExpire(ctx, "h", time.Hour, "sudo")
	client.Do(ctx, "SET", "ไทย", 1, "PX", int64(1)<<60)
	lives, names := summary(t, client, nil)
	if want := []string{"h. false", "h.sudo true", "ไทย. true"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}

	client.HSet(ctx, "h", "sudo", 2)
	if _, names := summary(t, client, lives); !slices.Contains(names, "h.sudo false") {
		t.Errorf("a field whose timer was cleared looks expired: %q", names)
	}
}

func TestSampleWorksWithoutFieldTimers(t *testing.T) {
	client := connect(t, "7.2.11")
	client.HSet(t.Context(), "h", "f", 1)
	if _, names := summary(t, client, nil); !slices.Equal(names, []string{"h. false"}) {
		t.Errorf("got %q", names)
	}
}

func TestRecorderSeesAnExpiryUnasked(t *testing.T) {
	ctx, client := t.Context(), connect(t, "")
	client.Set(ctx, "k", 1, time.Hour)
	events := make(chan result.Event, MaxEvents)
	recorder := Start(ctx, client, func(event result.Event) { events <- event })
	defer recorder.Stop()
	if first := <-events; len(first.Lives) != 1 {
		t.Fatalf("the first event is %+v", first)
	}
	client.PExpire(ctx, "k", time.Millisecond)
	if second := <-events; len(second.Lives) != 0 {
		t.Errorf("the second event is %+v", second)
	}
}
