package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness/result"
)

// categoriesFlag takes categories of unverified checks, joined by commas. It may be repeated.
type categoriesFlag []result.Category

func (f *categoriesFlag) add(cmd *cobra.Command, name, usage string) {
	var names []string
	for _, category := range result.Categories() {
		names = append(names, string(category))
	}
	cmd.Flags().Var(f, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}

func (f *categoriesFlag) String() string { return "" }
func (f *categoriesFlag) Type() string   { return "CATEGORIES" }

func (f *categoriesFlag) Set(list string) error {
	for name := range strings.SplitSeq(list, ",") {
		category := result.Category(strings.TrimSpace(name))
		if category == "" {
			continue // as from a variable that CI left empty
		}
		if err := category.Validate(); err != nil {
			return err
		}
		*f = append(*f, category)
	}
	return nil
}
