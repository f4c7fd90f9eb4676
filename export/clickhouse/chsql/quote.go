// Package chsql quotes names and values for ClickHouse's SQL, and splits the SQL that the server prints.
package chsql

import (
	"strings"

	"ch2hive/export/fault"
)

var (
	identEscaper   = strings.NewReplacer(`\`, `\\`, "`", "\\`", "\x00", `\0`, "\n", `\n`)
	literalEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\x00", `\0`, "\n", `\n`)
)

// Ident quotes the name of a column, a table or a database.
func Ident(name string) string { return "`" + identEscaper.Replace(name) + "`" }

// Literal quotes any bytes as a string.
func Literal(text string) string { return "'" + literalEscaper.Replace(text) + "'" }

// Literals quotes texts as the members of a list.
func Literals(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Literal(text)
	}
	return strings.Join(quoted, ", ")
}

// Group puts a user's expression or query in parentheses that a comment at its end cannot swallow.
func Group(sql string) string {
	tokens := Scan(sql)
	for len(tokens) > 0 && tokens[len(tokens)-1].Is(";") {
		tokens = tokens[:len(tokens)-1]
	}
	if len(tokens) == 0 {
		return "()"
	}
	return "(" + sql[tokens[0].Start:tokens[len(tokens)-1].End] + ")"
}

// Name names a table. An empty Database stands for the connection's own.
type Name struct{ Database, Table string }

// ParseName reads "table" or "database.table". A part that holds a dot must be in backquotes or double quotes.
func ParseName(text string) (Name, error) {
	var parts []string
	rest, more := strings.TrimSpace(text), true
	for more {
		var part string
		if strings.HasPrefix(rest, "`") || strings.HasPrefix(rest, `"`) {
			token := scanToken(rest, 0)
			rest, more = strings.CutPrefix(rest[token.End:], ".")
			if token.Kind == QuotedName && (more || rest == "") {
				part = token.Text
			}
		} else {
			part, rest, more = strings.Cut(rest, ".")
		}
		if part == "" || len(parts) == 2 {
			return Name{}, fault.Usage.Errorf("%q is not the name of a ClickHouse table. Fix: write database.table, with backquotes around a part that holds a dot", text)
		}
		parts = append(parts, part)
	}
	if len(parts) == 1 {
		return Name{Table: parts[0]}, nil
	}
	return Name{parts[0], parts[1]}, nil
}

// SQL returns the name quoted.
func (n Name) SQL() string {
	if n.Database == "" {
		return Ident(n.Table)
	}
	return Ident(n.Database) + "." + Ident(n.Table)
}

// String returns the name as people write it, for messages.
func (n Name) String() string {
	if n.Database == "" {
		return n.Table
	}
	return n.Database + "." + n.Table
}

// Matches returns the condition for this table's rows in a system table, where tableColumn holds the names of tables.
func (n Name) Matches(tableColumn string) string {
	database := "currentDatabase()"
	if n.Database != "" {
		database = Literal(n.Database)
	}
	return "database = " + database + " AND " + Ident(tableColumn) + " = " + Literal(n.Table)
}
