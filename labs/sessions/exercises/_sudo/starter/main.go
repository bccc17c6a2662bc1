// This file connects your code to the grader. Your work goes in sudo.go.
package main

import "workspace/grader"

func main() {
	grader.Serve(func(c grader.Call) (any, error) {
		return nil, grantSudo(c.Ctx, c.Redis, c.String("prefix"), c.String("id"), c.Duration("window_ms"))
	})
}
