// This file connects your code to the grader. Your work goes in logout.go.
package main

import "workspace/grader"

func main() {
	grader.Serve(func(c grader.Call) (any, error) {
		return nil, logout(c.Ctx, c.Redis, c.String("prefix"), c.String("id"))
	})
}
