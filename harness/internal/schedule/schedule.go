// Package schedule selects, repeats and runs the cases of a run side by side.
package schedule

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/rehearse/rehearse/harness/result"
)

// A Job is one case waiting to be run. Jobs are what is repeated
// and spread over servers.
type Job struct {
	// Waits marks a job that mostly sleeps, and so runs beside all the others.
	Waits bool
	Run   func(ctx context.Context) result.Case
}

// MostWaiting is how many sleeping jobs run at once. Each holds a server.
const MostWaiting = 32

// Options say how jobs are run.
type Options struct {
	// Jobs is how many busy jobs, and how many sleeping ones, run at once; 0 picks the numbers.
	Jobs   int
	Repeat int
	// FirstAlone holds the rest back until the first job is done, so that a cold cache is filled once.
	FirstAlone bool
	// Progress is told of each finished case, from one goroutine at a time.
	Progress func(done, total int, finished result.Case)
}

// Validate refuses numbers that make no sense.
func (o Options) Validate() error {
	if o.Repeat < 0 || o.Repeat > maxRepeat || o.Jobs < 0 {
		return fmt.Errorf("jobs cannot be negative, and repeat is from 1 to %d", maxRepeat)
	}
	return nil
}

// Workers is how many busy jobs run at once.
func (o Options) Workers() int { return cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)) }

// Run returns the cases in the order of the jobs.
func Run(ctx context.Context, jobs []Job, opts Options) []result.Case {
	repeat := max(1, opts.Repeat)
	queues := map[bool]chan int{true: make(chan int, len(jobs)*repeat), false: make(chan int, len(jobs)*repeat)}
	for range repeat {
		for i, j := range jobs {
			queues[j.Waits] <- i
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
		if done++; opts.Progress != nil {
			opts.Progress(done, len(jobs)*repeat, c)
		}
	}
	if opts.FirstAlone && len(jobs) > 0 {
		finish(<-queues[jobs[0].Waits], jobs[0].Run(ctx))
	}
	for waits, queue := range queues {
		close(queue)
		workers := opts.Workers()
		if waits {
			workers = cmp.Or(opts.Jobs, MostWaiting)
		}
		for range min(workers, len(queue)) {
			running.Go(func() {
				for i := range queue {
					if ctx.Err() == nil {
						finish(i, jobs[i].Run(ctx))
					}
				}
			})
		}
	}
	running.Wait()
	return cases
}
