package main

import "workspace/grader"

func main() {
	grader.Serve(func(c grader.Call) (any, error) {
		return hit(c.Ctx, c.Redis, c.String("prefix")+c.String("user"), c.Duration("window_ms"))
	})
}
