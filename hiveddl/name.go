package hiveddl

import (
	"fmt"
	"regexp"
	"strings"
)

// Name is a table's full name, in lower case as Hive keeps it.
type Name struct{ Database, Table string }

var namePattern = regexp.MustCompile("^(\\w+|`\\w+`)\\.(\\w+|`\\w+`)$")

// ParseName reads database.table, with or without backquotes.
func ParseName(text string) (Name, error) {
	parts := namePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil {
		return Name{}, fmt.Errorf("%q is not a Hive table name: write database.table, in letters, digits and _", text)
	}
	return Name{strings.Trim(parts[1], "`"), strings.Trim(parts[2], "`")}, nil
}

func (n Name) String() string { return n.Database + "." + n.Table }

// SQL gives the name quoted for a statement.
func (n Name) SQL() string { return QuoteName(n.Database) + "." + QuoteName(n.Table) }
