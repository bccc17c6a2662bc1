package command

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
)

var update = flag.Bool("update", false, "rewrite redis.tsv from the server")

// tableVersion is the Redis that redis.tsv describes.
const tableVersion = "8.8.0"

// dial returns a function that sends one command to that Redis.
func dial(t *testing.T) func(args ...string) reply.Value {
	t.Helper()
	srv, err := servertest.Open(t, servertest.Binary(t, tableVersion)).Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(srv.Discard)
	conn, err := srv.Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	reader := bufio.NewReader(conn)
	return func(args ...string) reply.Value {
		if _, err := conn.Write(reply.AppendCommand(nil, args)); err != nil {
			t.Fatal(err)
		}
		v, _, err := reply.Read(reader)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func field(pairs reply.Value, name string) reply.Value {
	for i := 0; i+1 < len(pairs.Items); i += 2 {
		if strings.EqualFold(pairs.Items[i].Text, name) {
			return pairs.Items[i+1]
		}
	}
	return reply.Value{}
}

func has(list reply.Value, text string) bool {
	return slices.ContainsFunc(list.Items, func(v reply.Value) bool { return v.Text == text })
}

// described is one command's COMMAND INFO and COMMAND DOCS.
type described struct {
	name       string
	info, docs reply.Value
}

func describeAll(t *testing.T) (all []described) {
	send := dial(t)
	docs := send("COMMAND", "DOCS")
	for _, info := range send("COMMAND").Items {
		own := field(docs, info.Items[0].Text)
		all = append(all, described{info.Items[0].Text, info, own})
		for _, sub := range info.Items[9].Items {
			all = append(all, described{sub.Items[0].Text, sub, field(field(own, "subcommands"), sub.Items[0].Text)})
		}
	}
	for i := range all {
		all[i].name = strings.ToUpper(strings.ReplaceAll(all[i].name, "|", " "))
	}
	slices.SortFunc(all, func(a, b described) int { return strings.Compare(a.name, b.name) })
	return all
}

func short(version string) string { return strings.TrimSuffix(version, ".0") }

func (d described) row() string {
	access := ""
	if has(d.info.Items[2], "write") {
		access = "write"
	} else if has(d.info.Items[2], "readonly") {
		access = "read"
	}
	changed := ""
	for _, change := range field(d.docs, "history").Items {
		if Older(changed, change.Items[0].Text) {
			changed = short(change.Items[0].Text)
		}
	}
	arguments := field(d.docs, "arguments").Items
	return strings.Join([]string{
		d.name, d.info.Items[1].Text, short(field(d.docs, "since").Text), changed, field(d.docs, "group").Text, access,
		fmt.Sprint(repeats(arguments)), strings.Join(keySpecs(d.info.Items[8]), " "), strings.Join(options(arguments, ""), " "),
		strings.Join(slices.Compact(slices.Sorted(slices.Values(names(arguments)))), " "), leadingKinds(arguments),
	}, "\t")
}

func repeats(arguments []reply.Value) int {
	if len(arguments) == 0 {
		return 0
	}
	last := arguments[len(arguments)-1]
	inner := field(last, "arguments").Items
	if !has(field(last, "flags"), "multiple") {
		return repeats(inner)
	}
	if field(last, "type").Text == "block" {
		return len(inner)
	}
	return 1
}

func keySpecs(specs reply.Value) (out []string) {
	for _, spec := range specs.Items {
		begin, find := field(field(spec, "begin_search"), "spec"), field(field(spec, "find_keys"), "spec")
		start, step := field(begin, "index").Text+field(begin, "keyword").Text, field(find, "keystep").Text
		switch {
		case start == "" || step == "" || has(field(spec, "flags"), "not_key"):
		case field(find, "keynumidx").Text != "":
			out = append(out, fmt.Sprintf("%s:counted:%s:%s:0", start, field(find, "keynumidx").Text, step))
		default:
			out = append(out, fmt.Sprintf("%s:range:%s:%s:%s", start, field(find, "lastkey").Text, step, field(find, "limit").Text))
		}
	}
	return out
}

func options(arguments []reply.Value, inherited string) (out []string) {
	for _, argument := range arguments {
		since := inherited
		if own := field(argument, "since").Text; own != "" {
			since = "@" + short(own)
		}
		if token := field(argument, "token").Text; token != "" && !strings.ContainsAny(token, `=~*$" `) {
			if field(argument, "type").Text != "pure-token" {
				token += "="
			}
			out = append(out, strings.ToUpper(token)+since)
		}
		out = append(out, options(field(argument, "arguments").Items, since)...)
	}
	return out
}

func names(arguments []reply.Value) (out []string) {
	for _, argument := range arguments {
		inner := field(argument, "arguments").Items
		if out = append(out, names(inner)...); len(inner) == 0 && field(argument, "type").Text != "pure-token" {
			out = append(out, strings.ToLower(field(argument, "name").Text))
		}
	}
	return out
}

// leadingKinds spells the arguments that every call has, up to the first
// keyword: "n" for a number and "s" for anything else.
func leadingKinds(arguments []reply.Value) (kinds string) {
	for _, argument := range arguments {
		switch kind := field(argument, "type").Text; {
		case has(field(argument, "flags"), "optional"), field(argument, "token").Text != "", kind == "oneof":
			return kinds
		case kind == "block":
			return kinds + leadingKinds(field(argument, "arguments").Items)
		case kind == "integer", kind == "double", kind == "unix-time":
			kinds += "n"
		default:
			kinds += "s"
		}
		if has(field(argument, "flags"), "multiple") {
			break
		}
	}
	return kinds
}

func TestTableIsWhatTheServerSays(t *testing.T) {
	rows := []string{
		"# Generated from Redis " + tableVersion + " by: go test ./harness/internal/command -update",
		"# name\tarity\tsince\tchanged\tgroup\taccess\trepeats\tkeys\toptions\tnames\tleading",
		// Our servers run without MIGRATE.
		"MIGRATE\t-6\t2.6\t6.0\tgeneric\twrite\t1\t3:range:0:1:0 KEYS:range:-1:1:0\tCOPY REPLACE AUTH= AUTH2= KEYS=\tdestination-db host key password port timeout username\tsn",
	}
	for _, d := range describeAll(t) {
		if d.name != "MIGRATE" {
			rows = append(rows, d.row())
		}
	}
	if *update {
		if err := os.WriteFile("redis.tsv", []byte(strings.Join(rows, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	if diff := cmp.Diff(strings.Split(strings.TrimSuffix(redisTSV, "\n"), "\n"), rows); diff != "" {
		t.Errorf("redis.tsv is out of date (-file +server):\n%s", diff)
	}
}
