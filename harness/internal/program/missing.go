package program

import (
	"errors"
	"io/fs"
	"os/exec"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// ErrMissing is the error of a program that needs a package which is not installed.
var ErrMissing = errors.New("a package is missing")

// notInstalled leaves out a part that an installed package lacks, such as
// Python's "redis.nothing": that is the page's mistake.
var notInstalled = compiled(`No module named '\w+'|cannot import name '\w+' from '\w+\.[\w.]+'|` +
	`Cannot find (?:package|module) '[^']*'|no required module provides package [^\s;:]+|` +
	`cannot find (?:module providing )?package [^\s:]+|missing go\.sum entry for [^;\n]+|package \S+ is not in std|module lookup disabled|` +
	`cannot load such file -- \S+|Can't locate \S+ in @INC|Failed opening required '[^']*'|package \S+ does not exist|\S+@v\S+: Get "http`)

// Missing returns the words with which a failed program's complaint names a missing package, or "".
func Missing(complaint string) string {
	return strings.TrimSuffix(notInstalled().FindString(complaint), `: Get "http`)
}

// Excuse says why an error of Start, or ErrMissing, is no fault of the page's.
func Excuse(err error) (why result.Excuse, ok bool) {
	_, notFound := errors.AsType[*exec.Error](err)
	failed, isPath := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, ErrAddressTaken):
		return result.Excuse{Category: result.Unsafe, Reason: "it was not run: " + ErrAddressTaken.Error()}, true
	case errors.Is(err, ErrMissing):
		return result.Excuse{Category: result.Program, Reason: err.Error()}, true
	case notFound, isPath && failed.Op == "fork/exec":
		return result.Excuse{Category: result.Program, Reason: "the runner cannot be started: " + err.Error()}, true
	}
	return result.Excuse{}, false
}
