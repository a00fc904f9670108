//go:build manpage

package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// Only `make dist` needs this command, so its libraries stay out of the binary.
func init() {
	extraCommands = append(extraCommands, &cobra.Command{
		Use: "man FOLDER", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			command.Root().DisableAutoGenTag = true
			return doc.GenManTree(command.Root(), &doc.GenManHeader{Section: "1", Source: "berth", Manual: "berth manual"}, args[0])
		},
	})
}
