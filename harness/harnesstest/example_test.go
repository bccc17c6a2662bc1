package harnesstest_test

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rehearse/rehearse/harness/harnesstest"
)

// These are examples to copy. They are tests because they need a *testing.T.

func TestExampleDocs(t *testing.T) {
	harnesstest.Run(t, "testdata/docs")
}

func TestExampleScripts(t *testing.T) {
	testscript.Run(t, harnesstest.WithCommands(t, testscript.Params{Dir: "testdata/script"}))
}

func TestExampleOwnServer(t *testing.T) {
	opts, err := redis.ParseURL(harnesstest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	client := redis.NewClient(opts)
	defer client.Close()
	if visits, err := client.Incr(t.Context(), "visits").Result(); visits != 1 {
		t.Errorf("INCR = %d, %v", visits, err)
	}
}
