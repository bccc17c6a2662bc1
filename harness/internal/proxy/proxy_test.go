package proxy

import (
	"fmt"
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/internal/timeline"
)

func TestStepsAreRunOrFailedWhole(t *testing.T) {
	ctx := t.Context()
	lease, err := servertest.Pool(t).Acquire(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer lease.Discard()
	steps := make(chan string, 10)
	p, err := Start(ctx, lease, func(step *Step) error {
		steps <- fmt.Sprint(step.Commands)
		if slices.Contains(slices.Concat(step.Commands...), "doomed") {
			return step.Fail("no\r\nway")
		}
		_, err := step.Run()
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	options, _ := timeline.ClientOptions(p.URL())
	client := redis.NewClient(options)
	defer client.Close()

	write := func(pipe redis.Pipeliner) error {
		pipe.Incr(ctx, "n")
		return pipe.Incr(ctx, "doomed").Err()
	}
	if _, err := client.TxPipelined(ctx, write); fmt.Sprint(err) != "EXECABORT no way" {
		t.Errorf("the transaction gave %v", err)
	}
	if _, err := client.Pipelined(ctx, write); fmt.Sprint(err) != "ERR no way" {
		t.Errorf("the pipeline gave %v", err)
	}
	if n := client.Get(ctx, "n").Val(); n != "1" {
		t.Errorf("n is %q; only the pipeline's INCR should have run", n)
	}
	p.Close()
	close(steps)
	for _, want := range []string{"[[MULTI] [INCR n] [INCR doomed] [EXEC]]", "[[INCR n]]", "[[INCR doomed]]", "[[GET n]]", ""} {
		if got := <-steps; got != want {
			t.Errorf("got the step %s, want %s", got, want)
		}
	}
}
