package result

import "slices"

// Category says why a check is unverified. A knock-on has that of its cause.
type Category string

// The premises: a step is false as the page stands, and true if the page left this unsaid.
const (
	FreshStart   Category = "fresh-start"   // the section starts on an empty server
	ExistingData Category = "existing-data" // the key existed before the page began
	OtherClient  Category = "other-client"  // a client that the page does not show acted
	OtherServer  Category = "other-server"  // the page is about Valkey, Dragonfly or the like
)

// The other causes of a missing verdict.
const (
	Module       Category = "module"        // the server lacks a module
	Version      Category = "version"       // the server is of another version
	Topology     Category = "topology"      // a cluster, a replica, a second server, or one that is run differently
	Placeholder  Category = "placeholder"   // the command has a stand-in such as <key>
	Shell        Category = "shell"         // the shell or redis-cli itself gives the input or the output
	Unsafe       Category = "unsafe"        // the command is never sent
	Unread       Category = "unread"        // the line may be a command or a reply, and cannot be read as one
	Program      Category = "program"       // a program that the check needs is missing or not allowed
	SlowMachine  Category = "slow-machine"  // the machine's speed decided, and not the page
	Chance       Category = "chance"        // the date, or a random choice that the page does not show, decides
	AfterSkip    Category = "after-skip"    // the step depends on one under @skip
	AfterFailure Category = "after-failure" // the check means nothing until another passes
	Broken       Category = "broken"        // the connection was lost, or a limit was passed
	Unanswered   Category = "unanswered"    // the student left the quiz before this question
)

// Categories lists every category, premises first.
func Categories() []Category {
	return []Category{
		FreshStart, ExistingData, OtherClient, OtherServer,
		Module, Version, Topology, Placeholder, Shell, Unsafe, Unread, Program, SlowMachine, Chance, AfterSkip, AfterFailure, Broken, Unanswered,
	}
}

// IsPremise reports whether the category is one of the four premises.
func (c Category) IsPremise() bool {
	return slices.Contains([]Category{FreshStart, ExistingData, OtherClient, OtherServer}, c)
}

// Excuse is why a check has no verdict. The zero value is none.
type Excuse struct {
	Category Category
	Reason   string
	// Needs is what the server lacks, if anything.
	Needs string
}

// Excuse makes the check unverified.
func (c *Check) Excuse(e Excuse) {
	c.Status, c.Category, c.Reason, c.Needs = Unverified, e.Category, e.Reason, e.Needs
}
