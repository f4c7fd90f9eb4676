package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst moves a command's other arguments behind its flags, since the flag parser stops at the first of them.
func flagsFirst(app *cli.App, args []string) []string {
	if len(args) < 2 || app.Command(args[1]) == nil || slices.Contains(args, "--generate-bash-completion") {
		return args
	}
	flags, names := slices.Clone(args[:2]), []string{"--"}
	for rest := args[2:]; len(rest) > 0; rest = rest[1:] {
		switch arg := rest[0]; {
		case arg == "--":
			return slices.Concat(flags, names, rest[1:])
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			names = append(names, arg)
		case !takesValue(app.Command(args[1]), strings.TrimLeft(arg, "-")):
			flags = append(flags, arg)
		case len(rest) == 1 || strings.HasPrefix(rest[1], "--"):
			// A shell drops an empty variable that is not quoted. Let the parser say that the value is missing.
			return append(flags, arg)
		default:
			flags, rest = append(flags, arg, rest[1]), rest[1:]
		}
	}
	return append(flags, names...)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		_, isSwitch := flag.(*cli.BoolFlag)
		return !isSwitch && slices.Contains(flag.Names(), name)
	})
}
