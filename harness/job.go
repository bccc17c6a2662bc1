package harness

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/rehearse/rehearse/harness/result"
)

// A job is one case waiting to be run. Jobs are what is filtered, sharded,
// repeated and spread over servers.
type job struct {
	// name is the name that the case will have.
	name string
	// waits marks a job that mostly sleeps, and so runs beside all the others.
	waits bool
	run   func(ctx context.Context) result.Case
}

// mostWaiting is how many sleeping jobs run at once. Each holds a server.
const mostWaiting = 32

func (o Options) workers() int { return cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)) }

// runJobs returns the cases in the order of the jobs.
func (s *Session) runJobs(ctx context.Context, jobs []job) []result.Case {
	repeat := max(1, s.opts.Repeat)
	queues := map[bool]chan int{true: make(chan int, len(jobs)*repeat), false: make(chan int, len(jobs)*repeat)}
	for range repeat {
		for i, j := range jobs {
			queues[j.waits] <- i
		}
	}
	var (
		mu      sync.Mutex
		done    int
		running sync.WaitGroup
		cases   = make([]result.Case, len(jobs))
		runs    = make([]int, len(jobs))
	)
	finish := func(i int, c result.Case) {
		mu.Lock()
		defer mu.Unlock()
		if runs[i]++; repeat > 1 {
			cases[i] = mergeRepeat(cases[i], c, runs[i])
		} else {
			cases[i] = c
		}
		if done++; s.opts.Progress != nil {
			s.opts.Progress(done, len(jobs)*repeat, c)
		}
	}
	for waits, queue := range queues {
		close(queue)
		workers := s.opts.workers()
		if waits {
			workers = cmp.Or(s.opts.Jobs, mostWaiting)
		}
		for range min(workers, len(queue)) {
			running.Go(func() {
				for i := range queue {
					if ctx.Err() == nil {
						finish(i, jobs[i].run(ctx))
					}
				}
			})
		}
	}
	running.Wait()
	return cases
}
