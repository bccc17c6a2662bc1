// This file connects your code to the grader. Your work goes in create.go.
package main

import "workspace/grader"

func main() {
	grader.Serve(func(c grader.Call) (any, error) {
		return nil, create(c.Ctx, c.Redis, c.String("prefix"), c.String("id"), c.Fields("fields"), c.Duration("idle_ms"))
	})
}
