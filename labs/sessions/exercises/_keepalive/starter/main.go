// This file connects your code to the grader. Your work goes in keepalive.go.
package main

import "workspace/grader"

func main() {
	grader.Serve(func(c grader.Call) (any, error) {
		return authenticate(c.Ctx, c.Redis, c.String("prefix"), c.String("id"), c.Time("now_ms"), c.Duration("idle_ms"))
	})
}
