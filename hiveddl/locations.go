package hiveddl

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// OtherLocations returns where the table's other partitions are, and possibly the table's own location.
// No statement lists them, but a query's plan does. Its cost grows with the number of partitions.
func (c *Catalog) OtherLocations(ctx context.Context, table Name, spec Spec) ([]string, error) {
	plan, err := c.hive.Query(ctx, fmt.Sprintf("EXPLAIN EXTENDED SELECT * FROM %s WHERE NOT (%s)", table.SQL(), spec.Where()))
	if err != nil {
		return nil, fmt.Errorf("list the locations of the partitions of %v: %w", table, err)
	}
	var locations []string
	for _, row := range plan {
		if len(row) == 0 || row[0] == nil {
			continue
		}
		if location, found := strings.CutPrefix(strings.TrimLeft(*row[0], " "), "location "); found {
			locations = append(locations, location)
		}
	}
	slices.Sort(locations)
	return slices.Compact(locations), nil
}
