package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const benchPrompt = "redis> "

// mixedCommands returns commands of many kinds whose replies are the same on
// every run, so that diff can check them too.
func mixedCommands(random *rand.Rand, count int) []string {
	forms := []string{
		`SET s:%d "value %d"`, "GET s:%[1]d", "INCRBY n:%d %d", "HSET h:%d f%d v", "HGET h:%d f%d", "HLEN h:%[1]d",
		"RPUSH l:%d item%d", "LRANGE l:%[1]d -3 -1", "LPOP l:%[1]d", "SADD m:%d %d", "SISMEMBER m:%d %d", "ZADD z:%[1]d %[2]d p%[2]d",
		"ZRANGE z:%[1]d 0 2 WITHSCORES", "MGET s:%d s:%d", "EXISTS s:%[1]d", "DEL s:%[1]d", "TYPE h:%[1]d",
		"SET t:%[1]d v EX 3600\nTTL t:%[1]d", "MULTI\nINCR n:%[1]d\nAPPEND a:%[1]d x\nEXEC",
	}
	var commands []string
	for len(commands) < count {
		form := forms[random.IntN(len(forms))]
		commands = append(commands, strings.Split(fmt.Sprintf(form, random.IntN(1+count/50), random.IntN(100)), "\n")...)
	}
	return commands
}

func withPrompts(commands []string) string {
	return benchPrompt + strings.Join(commands, "\n"+benchPrompt) + "\n"
}

// sessions returns .redis files that lack only their replies.
func sessions(files, steps int) map[string]string {
	random, all := rand.New(rand.NewPCG(6379, 0)), map[string]string{}
	for i := range files {
		all[fmt.Sprintf("%04d.redis", i)] = withPrompts(mixedCommands(random, steps))
	}
	return all
}

// longList returns a file with one long reply.
func longList(items int) map[string]string {
	var push strings.Builder
	for i := range items {
		fmt.Fprintf(&push, " item%d", i)
	}
	return map[string]string{"list.redis": withPrompts([]string{"RPUSH l" + push.String(), "LRANGE l 0 -1"})}
}

// site returns Markdown pages of about 9 kB, some of which hold a session.
func site(pages, withSessions int) map[string]string {
	const section = "## A heading\n\nSome prose about keys, with `inline code`, a [link](other.md) and a comparison: a > b.\n" +
		"It goes on for a second line, as prose does, and then it ends.\n\n- One point\n- Another point\n\n" +
		"> Note: a quotation is not a prompt.\n\n```js\nconst value = await client.get('key');\nitems.map((item) => item.name);\n```\n\n" +
		"| Name | Meaning |\n|---|---|\n| key | What it names |\n\n"
	random, all := rand.New(rand.NewPCG(6379, 0)), map[string]string{}
	for i := range pages {
		page := strings.Repeat(section, 25)
		if i%(pages/withSessions) == 0 {
			page += "```\n" + withPrompts(mixedCommands(random, 6)) + "```\n"
		}
		all[fmt.Sprintf("part%02d/%04d.md", i%40, i)] = page
	}
	return all
}
