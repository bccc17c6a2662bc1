// Package result is the one model that transcripts, labs, grading and quizzes
// all produce: Report → Run → Case → Check. Reporters, progress and exit codes
// read nothing else.
package result

// FormatVersion is the "version" field of a JSON report.
const FormatVersion = 1

// Status is the verdict on one check.
type Status string

// The five verdicts.
const (
	Pass       Status = "pass"       // the claim holds
	Fail       Status = "fail"       // the claim is false, or the documented reply is unreadable
	Ran        Status = "ran"        // no reply is shown, and the command ran without an error
	Skipped    Status = "skipped"    // the author said so
	Unverified Status = "unverified" // no verdict; Reason says why
)

// Kind says what produced a case.
type Kind string

// The kinds of case.
const (
	Transcript Kind = "transcript"
	Sample     Kind = "sample" // client code that states its results
	Lab        Kind = "lab"
	Exercise   Kind = "exercise"
	Quiz       Kind = "quiz"
	Course     Kind = "course" // a course's own bookkeeping: claims without evidence, unknown ids
	Audit      Kind = "audit"
	Probe      Kind = "probe"
)

// Report is everything that one invocation found.
type Report struct {
	Version int   `json:"version"`
	Runs    []Run `json:"runs"`
	// Stale lists the baseline entries that no longer match a failure.
	Stale []StaleEntry `json:"stale,omitempty"`
}

// NewReport returns a report in the current format.
func NewReport(runs ...Run) *Report { return &Report{Version: FormatVersion, Runs: runs} }

// Run holds the cases tried on one server.
type Run struct {
	Server Server `json:"server"`
	Cases  []Case `json:"cases"`
	// Claims are those that the checked courses declare. Checks cite them by ID.
	Claims  []Claim `json:"claims,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
}

// Server names the server that was really used.
type Server struct {
	Kind    string `json:"kind"` // container, binary, conda or url
	Name    string `json:"name"` // redis or valkey
	Version string `json:"version"`
	Pinned  bool   `json:"pinned"`
	// Source is the image, the path or the URL without its password.
	Source string `json:"source,omitempty"`
	// Pin is the image that the configuration asks for.
	Pin     string   `json:"pin,omitempty"`
	Modules []string `json:"modules,omitempty"`
	// ModuleVersions holds the version of each of those, such as "8.2.1".
	ModuleVersions map[string]string `json:"-"`
}

// Claim is a statement that a course makes.
type Claim struct {
	ID   string `json:"id"` // COURSE/ID
	Text string `json:"text"`
}

// Case is one document, lab, exercise or quiz.
type Case struct {
	Kind   Kind    `json:"kind"`
	Name   string  `json:"name"`
	Checks []Check `json:"checks"`
	// Workspace and Exercise say whose work a grade is, and on what, as COURSE/NAME.
	// A workspace that cannot be read has one case, with no Exercise.
	Workspace string `json:"workspace,omitempty"`
	Exercise  string `json:"exercise,omitempty"`
	// Error is set when the case could not be read or run. It leads with
	// file:line where there is one, and makes the exit code 2.
	Error string `json:"error,omitempty"`
	// ErrorKnown marks an Error that the baseline lists. It counts as Known.
	ErrorKnown bool `json:"error_known,omitempty"`
	// Notes concern the whole case, such as a lab that was rerun.
	Notes []string `json:"notes,omitempty"`
	// LeftAlone lists the Redis commands of a document that were not run, on purpose.
	LeftAlone []Omission `json:"left_alone,omitempty"`
	// Output is what a lab printed, or a student's program logged.
	Output   string    `json:"output,omitempty"`
	Timeline *Timeline `json:"timeline,omitempty"`
	Seconds  float64   `json:"seconds,omitempty"`
}

// Omission is a run of commands in a document that is not an example to replay,
// or a sample that the configuration does not run.
type Omission struct {
	Line     int `json:"line"`
	Commands int `json:"commands"`
	// Samples counts programs in client code.
	Samples int    `json:"samples,omitempty"`
	Reason  string `json:"reason"`
}

// Check is one verdict: on a command, a lab's assertion or a golden line.
type Check struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Title  string `json:"title"`
	Status Status `json:"status"`
	Want   string `json:"want"` // as documented
	Got    string `json:"got"`  // as observed
	Reason string `json:"reason"`
	Claim  string `json:"claim"` // COURSE/ID

	// Category is set on every unverified check.
	Category Category `json:"category,omitempty"`
	// Hint is a likely cause, or what to do about it.
	Hint string `json:"hint,omitempty"`
	// Cause is the line of the earlier check, in the same case, that this one
	// is a knock-on of. Reporters fold it under that check.
	Cause int `json:"cause,omitempty"`
	// Needs is what the server lacks, such as "8.0" or "the JSON module".
	Needs string `json:"needs,omitempty"`
	// Steered says how the server was made to follow the documented choice.
	Steered string `json:"steered,omitempty"`
	// Varies marks a Got that may differ from one run to the next, such as a
	// lifetime or a random pick. A baseline does not hold on to it.
	Varies bool `json:"varies,omitempty"`
	// Evidence says how a lab came by its facts.
	Evidence Evidence `json:"evidence,omitempty"`
	// Known marks a failure or missing verdict that the baseline lists. It
	// stays in the report but does not count towards the exit code.
	Known bool `json:"known,omitempty"`
	// Tolerated marks an unverified check whose category the project accepts.
	// It too stays in the report and out of the exit code.
	Tolerated bool `json:"tolerated,omitempty"`
	// AuditFinding marks a verdict that only an audit gives: the step is true,
	// but proves less than it seems to.
	AuditFinding bool `json:"audit_finding,omitempty"`
	// Updated marks a reply or golden line that this run rewrote.
	Updated bool `json:"updated,omitempty"`
	// Repeats is set when the check was run more than once.
	Repeats *Repeats `json:"repeats,omitempty"`
}

// Evidence is how a lab established a fact about time.
type Evidence string

// The kinds of evidence.
const (
	Waited    Evidence = "waited"    // real time passed
	Inspected Evidence = "inspected" // state was read without waiting
	Seeded    Evidence = "seeded"    // state was written as if time had passed
)

// Repeats tallies one check over repeated runs.
type Repeats struct {
	Runs       int `json:"runs"`
	Failed     int `json:"failed"`
	Unverified int `json:"unverified"`
}

// StaleEntry is a baseline entry whose failure is gone.
type StaleEntry struct {
	File  string `json:"file"`
	Title string `json:"title"`
}
