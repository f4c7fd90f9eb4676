// Sqlshell runs SQL on the local stack's Hive or ClickHouse. scripts/sql builds and starts it.
package main

import (
	"bufio"
	"context"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"ch2hive/hiveddl/hs2"
	"ch2hive/scripts/localstack"
)

type queryFunc func(ctx context.Context, sql string) ([]hs2.Row, error)

func main() {
	if err := run(context.Background(), os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, server string, statements []string) error {
	stack, err := localstack.Connect()
	if err != nil {
		return err
	}
	defer stack.Close()
	if server == "clickhouse" {
		return converse(ctx, server, statements, stack.ClickHouse)
	}
	// One session, so that USE and SET last.
	return stack.Hive.WithSession(ctx, func(session *hs2.Session) error {
		return converse(ctx, server, statements, func(ctx context.Context, sql string) ([]hs2.Row, error) {
			return session.Query(ctx, sql)
		})
	})
}

// converse runs the given statements, or else those on the standard input. Only a person may go on after an error.
func converse(ctx context.Context, server string, given []string, query queryFunc) error {
	interactive := len(given) == 0 && term.IsTerminal(int(os.Stdin.Fd()))
	statements := slices.Values(given)
	if interactive {
		fmt.Println("End a statement with a semicolon. Ctrl-D leaves.")
		statements = typed(server + "> ")
	} else if len(given) == 0 {
		statements = typed("")
	}
	for statement := range statements {
		rows, err := query(ctx, strings.TrimRight(statement, "; \t\n"))
		if err == nil {
			err = show(rows)
		}
		if err != nil && !interactive {
			return err
		} else if err != nil {
			fmt.Println(err)
		}
	}
	return nil
}

func typed(prompt string) iter.Seq[string] {
	return func(yield func(string) bool) {
		input, statement := bufio.NewReader(os.Stdin), ""
		for {
			if statement == "" {
				fmt.Print(prompt)
			}
			line, err := input.ReadString('\n')
			statement += line
			if text := strings.TrimSpace(statement); text == "" {
				statement = ""
			} else if err != nil || strings.HasSuffix(text, ";") {
				if statement = ""; !yield(text) {
					return
				}
			}
			if err != nil {
				return
			}
		}
	}
}

func show(rows []hs2.Row) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range localstack.Text(rows, "NULL") {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}
