package server

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// writers holds the commands that write keys, such as "set" and "xgroup|create".
// They come from the server, which alone knows those of its modules.
type writers map[string]bool

func askWriters(ctx context.Context, client *redis.Client) (writers, error) {
	commands, err := client.Do(ctx, "COMMAND").Slice()
	if err != nil {
		return nil, fmt.Errorf("cannot tell which of its commands write: %w", err)
	}
	found := writers{}
	found.add(commands)
	return found, nil
}

func (w writers) add(commands []any) {
	const name, flags, subcommands = 0, 2, 9
	for _, command := range commands {
		fields, _ := command.([]any)
		list := func(at int) (items []any) {
			if at < len(fields) {
				items, _ = fields[at].([]any)
			}
			return items
		}
		if slices.Contains(list(flags), "write") {
			w[strings.ToLower(fmt.Sprint(fields[name]))] = true
		}
		w.add(list(subcommands))
	}
}

func (w writers) include(args []string) bool {
	name := strings.ToLower(args[0])
	return w[name] || len(args) > 1 && len(args[1]) < 32 && w[name+"|"+strings.ToLower(args[1])]
}
