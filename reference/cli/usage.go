package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

// nonEmpty refuses an unset shell variable, which would bring in the default unseen: another state, or no proxy.
type nonEmpty string

func (v *nonEmpty) String() string { return string(*v) }
func (v *nonEmpty) Type() string   { return "string" }

func (v *nonEmpty) Set(value string) error {
	if value == "" {
		return errors.New("it is empty")
	}
	*v = nonEmpty(value)
	return nil
}

// exactlyOne and atLeastOne check the arguments, and name what is missing as cobra's own checks cannot.
func exactlyOne(thing string) cobra.PositionalArgs {
	return demand(cobra.ExactArgs(1), "give one "+thing)
}

func atLeastOne(thing string) cobra.PositionalArgs {
	return demand(cobra.MinimumNArgs(1), "give at least one "+thing)
}

func demand(check cobra.PositionalArgs, message string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return errors.New(message)
		}
		return nil
	}
}
