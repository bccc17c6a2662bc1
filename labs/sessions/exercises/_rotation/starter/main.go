// This file connects your code to the grader. Your work goes in rotation.go.
package main

import "workspace/grader"

func main() {
	grader.Serve(func(c grader.Call) (any, error) {
		return rotate(c.Ctx, c.Redis, c.String("prefix"), c.String("old_id"), c.String("new_id"))
	})
}
