package labs_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// substitutions change an option, a unit or a comparison.
var substitutions = [][]string{
	{"TxPipelined", "Pipelined"},
	{".Expire(", ".ExpireNX(", ".ExpireXX(", ".ExpireGT(", ".ExpireLT(", ".PExpire("},
	{".HExpire(ctx, key, window, \"sudo\")", ".Expire(ctx, key, window)", ".HPExpire(ctx, key, window, \"sudo\")",
		".HExpireWithArgs(ctx, key, window, redis.HExpireArgs{NX: true}, \"sudo\")", ".HExpireWithArgs(ctx, key, window, redis.HExpireArgs{XX: true}, \"sudo\")"},
	{`.HSet(ctx, key, "`, `.HSetNX(ctx, key, "`},
	{".SetXX(", ".Set(", ".SetNX("},
	{".Rename(", ".RenameNX("},
	{".Unlink(", ".Del(", ".Persist("},
	{".Del(", ".Unlink(", ".Exists("},
	{", idle)", ", idle*1000)", ", idle/1000)", ", idle+2*time.Second)"},
	{", window,", ", window*1000,", ", window/1000,"},
	{", lifetime)", ", lifetime*1000)", ", lifetime/1000)", ", redis.KeepTTL)", ", 0)"},
	{"now.UnixMilli()", "now.Unix()", "now.UnixMicro()", "time.Now().UnixMilli()"},
	{"time.UnixMilli(", "time.UnixMicro("},
	{"idle.Milliseconds()", "int64(idle.Seconds())"},
	{"'PEXPIRE'", "'EXPIRE'", "'PEXPIREAT'"},
	{"ARGV[2])", "ARGV[2], 'GT')", "ARGV[2], 'XX')", "ARGV[2], 'NX')", "ARGV[2], 'LT')"},
	{"'HSET'", "'HSETNX'"},
	{"== 1 and", ">= 0 and"},
	{") > ", ") >= ", ") < "},
	{" > 0 && ", " >= 0 && ", " != 0 && "},
	{"16)", "15)", "17)"},
	{"RawURLEncoding", "StdEncoding"},
}

// mutate returns every copy of a Go solution with one statement dropped, two
// swapped or one substitution made, by what was changed.
func mutate(source string) map[string]string {
	changed := map[string]string{}
	add := func(start, end int, replacement, name string) {
		for changed[name] != "" {
			name += ", again"
		}
		changed[name] = source[:start] + replacement + source[end:]
	}
	// A statement is a line with a command, or a rule that gives a reason or leaves the script.
	statements := regexp.MustCompile(`(?m)^(?:\t+(?:\w+ = )?(?:tx|rand)\.\w+\(.*|redis\.call.*|if not .*|\tif \w+ > 0 .*\n.*\n\t\}|\tcase .*\n.*)\n`).FindAllStringIndex(source, -1)
	title := func(at []int) string {
		return strings.TrimSpace(regexp.MustCompile(`^[^(\n]*(\('\w+')?`).FindString(source[at[0]:at[1]]))
	}
	for i, at := range statements {
		statement, without := source[at[0]:at[1]], ""
		if strings.HasPrefix(statement, "\t") && !strings.HasPrefix(statement, "\tcase") {
			without = "if false {\n" + statement + "}\n" // its variables stay in use
		}
		add(at[0], at[1], without, "drop "+title(at))
		if i+1 < len(statements) && statements[i+1][0] == at[1] {
			next := statements[i+1]
			add(at[0], next[1], source[next[0]:next[1]]+statement, "swap "+title(at)+" with the next")
		}
	}
	for _, choices := range substitutions {
		for _, at := range regexp.MustCompile(regexp.QuoteMeta(choices[0])).FindAllStringIndex(source, -1) {
			for _, choice := range choices[1:] {
				add(at[0], at[1], choice, strings.TrimSpace(choices[0])+" → "+strings.TrimSpace(choice))
			}
		}
	}
	return changed
}

// mutants returns those of each Go solution. All must fail, but for those that
// testdata/equivalent.tsv lists with the reason. Those must pass, which takes
// long and guards against little, so they are graded only with several seeds.
func mutants(t *testing.T) (all []attempt) {
	t.Helper()
	equivalent := map[string]bool{}
	for line := range strings.Lines(string(must(os.ReadFile("testdata/equivalent.tsv")))) {
		columns := strings.Split(line, "\t")
		equivalent[columns[0]+"/"+columns[1]] = true
	}
	for _, solution := range attempts(t, "go") {
		if solution.name != "solution" {
			continue
		}
		own := solution.exercise.Name + ".go"
		source := regexp.MustCompile(`(?m)^\t*//.*\n| //.*`).ReplaceAllString(string(declarationsOf(solution.files[own])), "")
		changed := mutate(source)
		if len(changed) == 0 {
			t.Errorf("%s has no mutant", solution.id())
		}
		for _, name := range slices.Sorted(maps.Keys(changed)) {
			mutant := solution
			mutant.name, mutant.files, mutant.mistake = name, maps.Clone(solution.files), "."
			if mutant.files[own] = withImports([]byte(changed[name])); equivalent[mutant.id()] {
				mutant.mistake = ""
				delete(equivalent, mutant.id())
			}
			if mutant.mistake != "" || *seeds > 1 {
				all = append(all, mutant)
			}
		}
	}
	if len(equivalent) > 0 {
		t.Errorf("there are no such mutants: %v", equivalent)
	}
	return all
}
