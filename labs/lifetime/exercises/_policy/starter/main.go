// This file connects your code to the grader. Your work goes in policy.go.
package main

import "workspace/grader"

func main() {
	grader.Serve(func(c grader.Call) (any, error) {
		return evaluate(c.Time("created_ms"), c.Time("last_activity_ms"), c.Time("now_ms"), c.Duration("idle_ms"), c.Duration("absolute_ms")), nil
	})
}
