// This file connects your code to the grader. Your work goes in vault.go.
package main

import "workspace/grader"

func main() {
	grader.Serve(func(c grader.Call) (any, error) {
		return nil, storeToken(c.Ctx, c.Redis, c.String("prefix"), c.String("id"), c.String("token"), c.Duration("lifetime_ms"))
	})
}
