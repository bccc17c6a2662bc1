package harness

import (
	"context"
	"errors"
	"os/exec"

	"github.com/rehearse/rehearse/harness/internal/server"
	"github.com/rehearse/rehearse/harness/result"
)

// Diagnosis says what a run would use, and what this machine lacks.
type Diagnosis struct {
	// Pin is the image asked for, and Accept the versions that may stand in
	// for it. Accept is empty when none may.
	Pin, Accept string
	// Servers has an entry for each of Options.ServerSpecs.
	Servers []ServerDiagnosis
	Tools   []Tool
}

// ServerDiagnosis is the outcome of opening one server.
type ServerDiagnosis struct {
	// PassedOver lists what "auto" tried first.
	PassedOver []PassedOver
	Server     result.Server
	// Err is why there is no server.
	Err error
}

// PassedOver is a choice of server that did not work.
type PassedOver struct {
	Choice string
	Why    error
	// Remedy is one line that would make it work.
	Remedy string
}

// Tool is a program that only some commands need.
type Tool struct {
	Name, NeededFor string
	// Path is empty when the program is not on PATH.
	Path string
}

// Diagnose opens each server as a run would, and closes it again.
func Diagnose(ctx context.Context, opts Options) Diagnosis {
	auto := opts.serverOptions("auto")
	diagnosis := Diagnosis{Pin: auto.Pin(), Accept: auto.Range(), Tools: []Tool{
		{Name: "go", NeededFor: "grading Go exercises"},
		{Name: "node", NeededFor: "TypeScript exercises and labs"},
	}}
	for _, spec := range opts.ServerSpecs() {
		diagnosis.Servers = append(diagnosis.Servers, diagnoseServer(ctx, opts.serverOptions(spec)))
	}
	for i, tool := range diagnosis.Tools {
		diagnosis.Tools[i].Path, _ = exec.LookPath(tool.Name)
	}
	return diagnosis
}

func diagnoseServer(ctx context.Context, opts server.Options) (diagnosis ServerDiagnosis) {
	var refusals []server.Refusal
	pool, err := server.Open(ctx, opts)
	if none, ok := errors.AsType[*server.NoServerError](err); ok {
		refusals, err = none.Refusals, errors.New("none of these works; any one will do")
	} else if err == nil {
		refusals, diagnosis.Server, err = pool.PassedOver(), pool.Info(), pool.Close()
	}
	for _, refusal := range refusals {
		diagnosis.PassedOver = append(diagnosis.PassedOver, PassedOver(refusal))
	}
	diagnosis.Err = err
	return diagnosis
}
