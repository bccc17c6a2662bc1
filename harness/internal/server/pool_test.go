package server_test

import (
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

func TestReleaseEmptiesTheServer(t *testing.T) {
	pool := servertest.Pool(t)
	for range 2 {
		lease, err := pool.Acquire(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		opts, _ := redis.ParseURL(lease.URL())
		client := redis.NewClient(opts)
		if n, err := client.Incr(t.Context(), "n").Result(); n != 1 {
			t.Fatalf("INCR = %d, %v", n, err)
		}
		lease.Release()
		_ = client.Close()
	}
}
