package transcript

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// invocation is one call of redis-cli on a shell line. The line is only ever
// parsed: nothing on it runs, and no host that it names is contacted.
type invocation struct {
	Launch
	style  reply.Style
	repeat int
	// product is that of the program's name, and host and port are as its flags give them.
	product, host, port string
	// args is the command of a one-liner; empty for an interactive session.
	args []string
	// unrunnable is why the command is not all on the line.
	unrunnable string
	// filtered means that what the page shows went through the shell.
	filtered bool
	// tool is true for a mode such as --bigkeys, which sends no command of the page's.
	tool bool
}

func mentionsCLI(text string) bool {
	return strings.Contains(text, "-cli") && slices.ContainsFunc(strings.Fields(text), isCLI)
}

func isCLI(word string) bool { return productOfCLI(word) != "" }

func productOfCLI(word string) string {
	switch word = strings.TrimSuffix(word[strings.LastIndexAny(word, `/\`)+1:], ".exe"); word {
	case "redis-cli", "valkey-cli", "keydb-cli":
		return strings.TrimSuffix(word, "-cli")
	}
	return ""
}

// address is the server that the call names, or "" if it names none.
func (call *invocation) address() string {
	if call.host+call.port == "" {
		return ""
	}
	return canonicalAddress(cmp.Or(call.host, "localhost") + ":" + cmp.Or(call.port, defaultPort))
}

// isInvocation tells a call of redis-cli from a sentence that starts with its name.
func isInvocation(text string) bool {
	words := strings.Fields(text)
	at := slices.IndexFunc(words, isCLI)
	if at < 0 || at > 0 && !isWrapper(words[0]) {
		return false
	}
	return at == len(words)-1 || strings.HasPrefix(words[at+1], "-") || command.IsName(words[at+1]) && fits(splitLine(strings.Join(words[at+1:], " "), splitRules{remarks: true}).args)
}

func isWrapper(word string) bool {
	return slices.Contains([]string{"sudo", "docker", "docker-compose", "podman", "kubectl", "oc", "time", "env", "winpty"}, word)
}

// isShellCommand reports whether a line after a bare ">" was typed at a shell.
func isShellCommand(word string) bool {
	return isCLI(word) || isWrapper(word) && word != "time" || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "redis-") || slices.Contains([]string{
		"node", "npm", "npx", "yarn", "python", "python3", "pip", "go", "git", "cd", "ls", "cat", "curl", "wget", "make", "brew",
		"apt", "apt-get", "java", "dotnet", "php", "ruby", "cargo", "sleep", "export", "telnet", "nc", "ssh", "kill", "ps", "systemctl",
	}, word)
}

// runsClient reports whether a shell line starts a program that may use Redis.
func runsClient(line string) bool {
	name := firstWord(line)
	return strings.HasSuffix(name, "benchmark") || strings.HasPrefix(name, "./") && !strings.HasSuffix(name, "-server") ||
		slices.Contains([]string{"node", "python", "python3", "java", "dotnet", "php", "ruby", "curl"}, name) || strings.HasPrefix(line, "go run ")
}

// sleepOf returns how long a line such as "sleep 2" waits.
func sleepOf(line string) time.Duration {
	amount, ok := strings.CutPrefix(line, "sleep ")
	amount, _, _ = strings.Cut(amount, " ")
	if isNumber(strings.ReplaceAll(amount, ".", "")) {
		amount += "s"
	}
	if d, err := time.ParseDuration(amount); ok && err == nil {
		return max(d, 0)
	}
	return 0
}

// longestShellLine bounds the shell parser's recursion.
const longestShellLine = 64 << 10

// invocations finds the calls of redis-cli on a shell line. incomplete means
// that a quote is still open.
func invocations(line string) (calls []invocation, incomplete bool) {
	if !mentionsCLI(line) {
		return nil, false
	}
	parsed := line
	if len(line) > longestShellLine {
		parsed = ")"
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.NewReplacer(noBreakSpace, " ", `\redis-cli`, "/redis-cli").Replace(parsed)), "")
	if err != nil {
		words := strings.Fields(line)
		call := readFlags(words[slices.IndexFunc(words, isCLI)+1:])
		call.unrunnable = "the shell line cannot be read"
		return []invocation{call}, syntax.IsIncomplete(err)
	}
	piped := map[*syntax.Stmt]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			piped[node.Y] = node.Op == syntax.Pipe
		case *syntax.Stmt:
			if call, ok := invocationOf(node, piped[node]); ok {
				call.filtered = call.filtered || len(file.Stmts) > 1 || node != file.Stmts[0]
				calls = append(calls, call)
			}
		case *syntax.ForClause, *syntax.WhileClause, *syntax.IfClause:
			if mentionsCLI(line[min(int(node.Pos().Offset()), len(line)):]) {
				calls = append(calls, invocation{unrunnable: "shell lines are never executed"})
			}
			return false
		}
		return true
	})
	return calls, false
}

// expanded marks a word whose value only a running shell could tell.
const expanded = "\x00"

func invocationOf(statement *syntax.Stmt, readsPipe bool) (invocation, bool) {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall {
		return invocation{}, false
	}
	var words []string
	for _, word := range call.Args {
		words = append(words, literal(word)...)
	}
	at := slices.IndexFunc(words, isCLI)
	if at < 0 || at > 0 && !isWrapper(words[0]) {
		return invocation{}, false
	}
	found := readFlags(words[at+1:])
	found.product = productOfCLI(words[at])
	for _, redirect := range statement.Redirs {
		readsPipe = readsPipe || strings.HasPrefix(redirect.Op.String(), "<")
		found.filtered = true
	}
	if readsPipe || slices.Contains(found.args, expanded) {
		found.unrunnable = "its input comes from the shell, and shell lines are never executed"
	}
	return found, true
}

func literal(word *syntax.Word) []string {
	static := true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ArithmExp, *syntax.ProcSubst, *syntax.ExtGlob:
			static = false
		}
		return static
	})
	if !static {
		return []string{expanded}
	}
	fields, err := expand.Fields(&expand.Config{}, word) // with no environment and no files to match
	if err != nil {
		return []string{expanded}
	}
	return fields
}

func readFlags(words []string) (call invocation) {
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		flag, value := words[0], ""
		if words = words[1:]; takesValue(flag) && len(words) > 0 {
			value, words = words[0], words[1:]
		}
		call.setFlag(flag, value)
	}
	call.args, call.Once = words, len(words) > 0
	return call
}

func takesValue(flag string) bool {
	return slices.Contains([]string{
		"-h", "-p", "-s", "-a", "-u", "-r", "-i", "-n", "-d", "-D", "-t", "-X", "--user", "--pass", "--name", "--eval", "--sni",
		"--cacert", "--cacertdir", "--cert", "--key", "--tls-ciphers", "--tls-ciphersuites", "--show-pushes", "--pipe-timeout",
	}, flag)
}

func (call *invocation) setFlag(flag, value string) {
	switch flag {
	case "-n":
		call.DB, _ = strconv.Atoi(value)
	case "-h":
		call.host = value
	case "-p":
		call.port = value
	case "-u":
		if address, err := url.Parse(value); err == nil {
			call.host, call.port = address.Hostname(), address.Port()
			call.DB, _ = strconv.Atoi(strings.TrimPrefix(address.Path, "/"))
			call.User = address.User.Username()
			call.Password, _ = address.User.Password()
		}
	case "-a", "--pass":
		call.Password = value
	case "--user":
		call.User = value
	case "-2", "-3":
		call.RESP3 = flag == "-3"
	case "-r":
		if call.repeat, _ = strconv.Atoi(value); call.repeat < 0 {
			call.unrunnable = "it repeats for ever"
		}
	case "--raw":
		call.style = reply.Raw
	case "--no-raw":
		call.style = reply.Terminal
	case "--csv":
		call.style = reply.CSV
	case "--json", "--quoted-json":
		call.style, call.RESP3 = reply.JSON, true
	case "-d", "-D":
		call.filtered = true
	case "-x", "-X", "--eval", "--pipe", "--quoted-input":
		call.unrunnable = "redis-cli " + flag + " takes input that is not on the page as a command"
	case "-c", "-e", "-4", "-6", "--tls", "--insecure", "--askpass", "--no-auth-warning", "--verbose":
	default:
		call.tool = call.tool || !takesValue(flag)
	}
}
