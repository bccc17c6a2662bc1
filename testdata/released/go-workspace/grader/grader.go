// Package grader answers the requests of `rehearse grade`: one JSON object a
// line on stdin, and one back on stdout. Whatever else you print is shown as
// your log. You need not change this file.
package grader

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/redis/go-redis/v9"
)

// Call is one request.
type Call struct {
	Ctx   context.Context
	Redis *redis.Client
	Op    string
	args  map[string]json.RawMessage
}

// Serve passes each request to handle, until stdin closes.
func Serve(handle func(Call) (any, error)) {
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal("REDIS_URL is not set: start this program with `rehearse grade`")
	}
	options.MaxRetries = -1  // a command that is sent again may run twice
	options.ReadTimeout = -1 // the grader keeps the time
	client := redis.NewClient(options)

	for requests := json.NewDecoder(os.Stdin); ; {
		var request struct {
			Call int
			Op   string
			Args map[string]json.RawMessage
		}
		if requests.Decode(&request) != nil {
			return
		}
		answer := map[string]any{"reply": request.Call}
		if request.Op != "hello" {
			answer["result"], err = handle(Call{context.Background(), client, request.Op, request.Args})
			if err != nil {
				answer["error"] = err.Error()
			}
		}
		line, err := json.Marshal(answer)
		if err != nil {
			log.Fatal(err)
		}
		// The first line break ends any line that you left unfinished.
		fmt.Printf("\n%s\n", line)
	}
}

// Arg returns an argument of any type.
func Arg[T any](c Call, name string) (value T) {
	if err := json.Unmarshal(c.args[name], &value); err != nil {
		log.Fatalf("argument %q: %v", name, err)
	}
	return value
}

// String returns an argument that is text.
func (c Call) String(name string) string { return Arg[string](c, name) }

// Int returns an argument that is a whole number.
func (c Call) Int(name string) int64 { return Arg[int64](c, name) }

// Fields returns an argument that is an object of strings.
func (c Call) Fields(name string) map[string]string { return Arg[map[string]string](c, name) }

// Duration returns an argument that is a number of milliseconds.
func (c Call) Duration(name string) time.Duration {
	return time.Duration(c.Int(name)) * time.Millisecond
}

// Time returns an argument that is a time in Unix milliseconds.
func (c Call) Time(name string) time.Time { return time.UnixMilli(c.Int(name)) }
