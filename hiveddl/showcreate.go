package hiveddl

import (
	"context"
	"regexp"
	"strconv"
	"strings"
)

const literal = `'((?:[^'\\]|\\.)*)'`

var (
	createLine   = regexp.MustCompile(`^CREATE ([A-Z ]*)(TABLE|VIEW) `)
	clauseStart  = regexp.MustCompile(`^[A-Z]+(?: [A-Z]+)*`)
	columnLine   = regexp.MustCompile("^`(.+?)` ([a-z][^']*?)(?: COMMENT " + literal + ")?[,)]$")
	bucketsLine  = regexp.MustCompile(`(?m)^INTO (\d{1,9}) BUCKETS`)
	propertyLine = regexp.MustCompile(`^'(.*?)'=` + literal + `[,)]$`)
)

// tableFromDDL reads SHOW CREATE TABLE. Unlike DESCRIBE FORMATTED, it quotes its values and loads no partitions.
func (c *Catalog) tableFromDDL(ctx context.Context, name Name) (*Table, error) {
	rows, err := c.hive.Query(ctx, "SHOW CREATE TABLE "+name.SQL())
	if err != nil {
		return nil, err
	}
	return parseCreateTable(name, joinCells(rows))
}

func parseCreateTable(name Name, ddl string) (*Table, error) {
	head := createLine.FindStringSubmatch(ddl)
	if head == nil {
		return nil, errUnknownForm
	}
	if head[2] == "VIEW" {
		return &Table{Name: name, View: true}, nil
	}
	c := splitClauses(strings.TrimPrefix(ddl, head[0]))
	t := &Table{
		Name: name, External: strings.Contains(head[1], "EXTERNAL"), PartitionKeys: c.columns("PARTITIONED BY"),
		Storage: Storage{
			Columns: c.columns(""), Location: c.value("LOCATION"), InputFormat: c.value("STORED AS INPUTFORMAT"),
			SerDe: c.value("ROW FORMAT SERDE"), SerDeParams: c.properties("WITH SERDEPROPERTIES"),
			Params: c.properties("TBLPROPERTIES"), Buckets: bucketCount(ddl), Skewed: c.has("SKEWED BY"),
			statisticsHidden: true,
		},
	}
	if c.has("STORED BY") {
		t.Params["storage_handler"] = c.value("STORED BY")
	} else if t.Columns == nil || t.Location == "" || t.InputFormat == "" {
		return nil, errUnknownForm
	}
	return t, c.err
}

func bucketCount(ddl string) (count int) {
	if groups := bucketsLine.FindStringSubmatch(ddl); groups != nil {
		count, _ = strconv.Atoi(groups[1]) // the pattern admits only numbers
	}
	return count
}

// clauses holds the indented lines below each keyword that starts a line. The columns are below "".
type clauses struct {
	lines map[string][]string
	// escapesNames is true of Hive 4, which doubles a backquote in a name. Hive 3 does not even split db.table.
	escapesNames bool
	err          error // from the last line that could not be read
}

func splitClauses(ddl string) *clauses {
	tableName, _, _ := strings.Cut(ddl, "(")
	c := &clauses{lines: map[string][]string{}, escapesNames: strings.Contains(tableName, "`.`")}
	var keyword string
	for line := range strings.SplitSeq(ddl, "\n") {
		if strings.HasPrefix(line, " ") {
			c.lines[keyword] = append(c.lines[keyword], strings.TrimSpace(line))
		} else if next := clauseStart.FindString(line); next != "" {
			keyword = next
			c.lines[keyword] = nil
		}
	}
	return c
}

func (c *clauses) has(keyword string) bool {
	_, ok := c.lines[keyword]
	return ok
}

func (c *clauses) value(keyword string) string {
	quoted := strings.Join(c.lines[keyword], "")
	return unescapeJava(strings.TrimSuffix(strings.TrimPrefix(quoted, "'"), "'"))
}

func (c *clauses) matches(keyword string, pattern *regexp.Regexp) (all [][]string) {
	for _, line := range c.lines[keyword] {
		if groups := pattern.FindStringSubmatch(line); groups != nil {
			all = append(all, groups)
		} else {
			c.err = errUnknownForm
		}
	}
	return all
}

func (c *clauses) columns(keyword string) []Column {
	var raw []rawColumn
	for _, groups := range c.matches(keyword, columnLine) {
		name := groups[1]
		if c.escapesNames {
			name = strings.ReplaceAll(name, "``", "`")
		}
		raw = append(raw, rawColumn{name, groups[2]})
	}
	columns, err := parseColumns(raw)
	if err != nil {
		c.err = err
	}
	return columns
}

func (c *clauses) properties(keyword string) map[string]string {
	props := map[string]string{}
	for _, groups := range c.matches(keyword, propertyLine) {
		props[groups[1]] = unescapeJava(groups[2])
	}
	return props
}
