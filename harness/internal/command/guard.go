package command

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	reachesHost  = "would reach another host"
	reachesFiles = "would reach the file system"
)

// Refusal returns why args must not be sent, or "". A borrowed server belongs
// to someone else, and so takes fewer commands than one of our own.
func (c *Command) Refusal(args []string, borrowed bool) string {
	if c.Outside != nil {
		if why := c.Outside(args); why != "" {
			return c.Name + " " + why
		}
	}
	if c == Unknown && len(args) > 0 {
		if why := moduleRefusal(strings.ToUpper(args[0])); why != "" {
			return args[0] + " " + why
		}
	}
	if c.Script != nil {
		if why := scriptRefusal(c.Script(args), borrowed); why != "" {
			return why
		}
	}
	switch {
	case !borrowed || c == Unknown: // only the server can tell a typo from a command that we lack
		return ""
	case c.Scope == ServerWide && c.subcommands == nil:
		return c.Name + " would change or watch the whole of a server that was given by URL"
	case c.Name == "CONFIG GET" && slices.ContainsFunc(args[2:], matchesSecret):
		return "CONFIG GET would show the password of a server that was given by URL"
	}
	return ""
}

// moduleRefusal goes by the part after the dot, since each module that spans a
// cluster has these commands under its own name. None of them runs in a script.
func moduleRefusal(name string) string {
	switch _, verb, _ := strings.Cut(name, "."); verb {
	case "CLUSTERSET", "CLUSTERSETFROMSHARD", "CLUSTERREFRESH", "REFRESHCLUSTER", "FORCESHARDSCONNECTION", "NETWORKTEST":
		return reachesHost
	case "DEBUG":
		return "can crash the server"
	}
	return ""
}

func always(why string) func([]string) string { return func([]string) string { return why } }

func replicates(args []string) string {
	if len(args) == 3 && strings.EqualFold(args[1], "NO") && strings.EqualFold(args[2], "ONE") {
		return ""
	}
	return reachesHost
}

func silences(args []string) string {
	if mode := strings.ToUpper(argument(args, 2)); mode == "OFF" || mode == "SKIP" {
		return mode + " would leave later replies unseen"
	}
	return ""
}

func setsPathOrPort(args []string) string {
	for i := 2; i < len(args); i += 2 {
		name, value := strings.ToLower(args[i]), strings.ToLower(argument(args, i+1))
		words := strings.Split(name, "-")
		has := func(any ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(any, word) })
		}
		switch {
		case name == "save" && value == "", name == "appendonly" && value == "no":
		case has("dir", "save", "appendonly", "syslog", "backup"), strings.Contains(name, "file"), strings.HasSuffix(name, "dirname"):
			return name + " " + reachesFiles
		case has("bind", "port", "tls", "rdma", "unixsocket", "replicaof", "slaveof", "primaryof"), name == "protected-mode":
			return name + " would change who can reach the server"
		}
	}
	return ""
}

func matchesSecret(pattern string) bool {
	return slices.ContainsFunc([]string{"requirepass", "masterauth", "primaryauth", "tls-key-file-pass", "tls-client-key-file-pass"}, func(name string) bool {
		matched, err := path.Match(strings.ToLower(pattern), name)
		return matched || err != nil
	})
}

// scriptCall matches a use of Lua's way into Redis. The name is captured when
// the call spells it out.
var scriptCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:redis|server)\s*\.\s*p?call\b(?:\s*\(\s*['"]([\w.]+)['"]\s*(?:,\s*['"]([\w-]+)['"]\s*)?[,)])?|\b(?:redis|server|_G)\s*\[|=\s*(?:redis|server|_G)\s*(?:$|[^.\s\w]|\s\w)`)
})

// ScriptCalls returns the commands that Lua source calls. One whose name is
// worked out as the script runs is Unknown.
func ScriptCalls(source string) (calls []*Command) {
	for _, match := range scriptCall().FindAllStringSubmatch(source, -1) {
		calls = append(calls, Lookup(match[1:]))
	}
	return calls
}

// scriptRefusal guards scripts. Redis itself keeps them from every command
// that reaches outside except MIGRATE, which our own servers do not have.
func scriptRefusal(source string, borrowed bool) string {
	for _, called := range ScriptCalls(source) {
		switch {
		case called.Name == "MIGRATE":
			return "the script's MIGRATE " + reachesHost
		case borrowed && (called.Scope == ServerWide || called.Writes && called.keySpecs == nil && called.Group != ""): // such as a flush
			return "the script may run a command that a server given by URL must not get"
		}
	}
	return ""
}
