// This file connects your code to the grader. Your work goes in touch.go.
package main

import "workspace/grader"

func main() {
	grader.Serve(func(c grader.Call) (any, error) {
		return touch(c.Ctx, c.Redis, c.String("prefix"), c.String("id"), c.Duration("idle_ms"))
	})
}
