package serve

import (
	"html/template"
	"regexp"
	"strings"
	"sync"
)

// Highlighting tells comments, strings, numbers and keywords apart, by one
// pattern for each family of languages. A library of full lexers would add 7 ms
// to the start of every command.

const quoted = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`

var tokenClasses = [...]string{"comment", "string", "number", "keyword"}

func syntax(comments, strings, keywords string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(` + comments + `)|(` + strings + `)|\b(\d[\w.]*)|\b(` + keywords + `)\b`)
	})
}

var (
	bracesSyntax = syntax(`//.*|/\*(?s:.*?)\*/`, quoted+"|`[^`]*`",
		"async|await|break|case|catch|chan|class|const|continue|default|defer|else|enum|export|false|finally|fn|for|from|func|function|go|"+
			"if|impl|import|interface|let|map|mut|new|nil|null|package|private|pub|public|range|return|select|static|struct|switch|throw|"+
			"true|try|type|undefined|use|var|void|while")
	scriptSyntax = syntax(`(?m:(?:^|[ \t])#.*)`, `"""(?s:.*?)"""|`+quoted,
		"False|None|True|and|as|async|await|class|def|do|done|elif|else|end|except|export|false|fi|finally|for|from|if|import|in|"+
			"lambda|not|or|raise|return|then|true|try|while|with")
	luaSyntax = syntax(`--.*`, quoted, "and|break|do|else|elseif|end|false|for|function|if|in|local|nil|not|or|return|then|true|while")
	sqlSyntax = syntax(`--.*`, quoted, "(?i:and|by|create|delete|from|insert|into|join|key|not|null|on|or|order|primary|select|set|table|update|values|where)")
)

func syntaxOf(tag string) *regexp.Regexp {
	switch strings.ToLower(tag) {
	case "go", "golang", "js", "mjs", "javascript", "jsx", "ts", "typescript", "tsx", "json", "java", "kotlin", "c", "cpp", "cs", "csharp", "php", "rs", "rust":
		return bracesSyntax()
	case "py", "python", "rb", "ruby", "sh", "bash", "shell", "zsh", "toml", "yaml", "yml", "ini", "conf":
		return scriptSyntax()
	case "lua":
		return luaSyntax()
	case "sql":
		return sqlSyntax()
	}
	return nil
}

// highlight marks up code in the language that a fence's tag or a file's extension names.
func highlight(tag, code string) template.HTML {
	pattern := syntaxOf(tag)
	if pattern == nil {
		return escaped(code)
	}
	var out strings.Builder
	done := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(code, -1) {
		group := 0
		for match[2+2*group] < 0 {
			group++
		}
		out.WriteString(string(escaped(code[done:match[0]])))
		out.WriteString(`<span class="` + tokenClasses[group] + `">` + string(escaped(code[match[0]:match[1]])) + "</span>")
		done = match[1]
	}
	return template.HTML(out.String()) + escaped(code[done:])
}

func codeBlock(tag, code string) template.HTML {
	return `<pre class="code" tabindex="0">` + highlight(tag, code) + "</pre>"
}
