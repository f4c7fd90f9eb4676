package hiveddl

import (
	"context"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// paddedWidth is the width to which DESCRIBE FORMATTED pads its cells with spaces.
const paddedWidth = 20

// partitionFromText reads DESCRIBE FORMATTED. Parameters whose trailing spaces may be padding come back without
// them, and restoreSpaces must follow before they are used.
func (c *Catalog) partitionFromText(ctx context.Context, table Name, spec Spec) (Storage, error) {
	rows, err := c.hive.Query(ctx, "DESCRIBE FORMATTED "+target(table, spec))
	if err != nil {
		return Storage{}, err
	}
	var columns []rawColumn
	for len(rows) > 0 && cell(rows[0], 0) != "" {
		if name := cell(rows[0], 0); name != "# col_name" {
			columns = append(columns, rawColumn{name, cell(rows[0], 1)})
		}
		rows = rows[1:]
	}
	s := readLabels(rows)
	if len(columns) == 0 || s.Location == "" || s.SerDe == "" || s.InputFormat == "" {
		return Storage{}, errUnknownForm
	}
	s.Columns, err = parseColumns(columns)
	return s, err
}

// readLabels reads rows of a label and its value. A row with no label is a parameter, under the label before it.
func readLabels(rows [][]*string) Storage {
	values := map[string]string{}
	params := map[string]map[string]string{}
	var label string
	for _, row := range rows {
		if name := strings.TrimSpace(cell(row, 0)); name != "" {
			label = name
			values[label], params[label] = unpad(cell(row, 1)), map[string]string{}
		} else if key := unpad(cell(row, 1)); key != "" && label != "" {
			params[label][key] = unescapeJava(unpad(cell(row, 2)))
		}
	}
	buckets, _ := strconv.Atoi(values["Num Buckets:"]) // Hive 4 may leave the row out
	return Storage{
		Location: values["Location:"], InputFormat: values["InputFormat:"], Params: params["Partition Parameters:"],
		SerDe: values["SerDe Library:"], SerDeParams: params["Storage Desc Params:"],
		Buckets: max(buckets, 0), Skewed: values["Skewed Columns:"] != "",
	}
}

func unpad(text string) string {
	if len(text) > paddedWidth {
		return text
	}
	return strings.TrimRight(text, " ")
}

// restoreSpaces settles the parameters that mean something else with a space at their end, such as an empty
// NULL marker. DESCRIBE EXTENDED does not pad. It escapes nothing either, so it is only asked about known text.
func (c *Catalog) restoreSpaces(ctx context.Context, table Name, p *Partition) error {
	var dump string
	for _, params := range []map[string]string{p.SerDeParams, p.Params} {
		for key, value := range params {
			if len(value) > paddedWidth || !spaceMatters(key, value) {
				continue
			}
			if dump == "" {
				rows, err := c.hive.Query(ctx, "DESCRIBE EXTENDED "+target(table, p.Spec))
				if err != nil {
					return err
				}
				dump = joinCells(rows)
			}
			pattern := regexp.MustCompile(`(?:\{|, )` + regexp.QuoteMeta(key+"="+value) + `( *)(?:, |\})`)
			found := pattern.FindAllStringSubmatch(dump, -1)
			if len(found) != 1 {
				return unsupportedf("Hive's text description of partition %v does not show whether its %s ends in spaces: "+
					"allow this user to set %s", p.Spec, key, outputFormatSetting)
			}
			params[key] = value + found[0][1]
		}
	}
	return nil
}

func spaceMatters(key, value string) bool {
	bare, spaced := properties{key: value}, properties{key: value + " "}
	_, bareErr := csvLayout(bare)
	_, spacedErr := csvLayout(spaced)
	return (bareErr == nil) != (spacedErr == nil) || !reflect.DeepEqual(textLayout(bare), textLayout(spaced))
}

// joinCells undoes the server's cutting of a text into rows and cells.
func joinCells(rows [][]*string) string {
	return join(rows, "\n", func(row []*string) string {
		var cells []string
		for _, c := range row {
			if c != nil {
				cells = append(cells, *c)
			}
		}
		return strings.Join(cells, "\t")
	})
}
