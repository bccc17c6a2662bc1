// This file connects your code to the grader. Your work goes in ids.go.
package main

import "workspace/grader"

func main() {
	grader.Serve(func(c grader.Call) (any, error) {
		ids := make([]string, c.Int("count"))
		for i := range ids {
			ids[i] = newID(c.String("user_id"))
		}
		return ids, nil
	})
}
