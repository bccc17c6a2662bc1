package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/harness"
)

// sessionFlags are the flags of every command that needs a server.
type sessionFlags struct {
	servers []string
	config  string
	// atOnce is how many servers the command will use at a time, if it knows.
	atOnce int
}

func (f *sessionFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.servers, "server", nil,
		"the `SERVER` to use: auto, an image, a path, conda:redis-server=VERSION or a redis:// URL")
	cmd.Flags().StringVar(&f.config, "config", "", "read this `FILE`, not the nearest "+harness.ConfigName)
	cobra.CheckErr(cmd.MarkFlagFilename("config", "toml"))
}

// options loads the configuration in force.
func (f *sessionFlags) options(cmd *cobra.Command) (opts harness.Options, err error) {
	opts.Servers = f.servers
	opts.Log = func(message string) { fmt.Fprintln(cmd.ErrOrStderr(), "rehearse:", message) }
	if f.config != "" {
		opts.Config, err = harness.LoadConfig(f.config)
	} else {
		opts.Config, err = harness.FindConfig(".")
	}
	return opts, err
}

// open starts a session for a command that runs on a single server.
func (f *sessionFlags) open(cmd *cobra.Command) (*harness.Session, error) {
	if len(f.servers) > 1 {
		return nil, fmt.Errorf("%s takes one --server, not %d", cmd.Name(), len(f.servers))
	}
	opts, err := f.options(cmd)
	if err != nil {
		return nil, err
	}
	return harness.OpenFor(cmd.Context(), "", opts, f.atOnce)
}
