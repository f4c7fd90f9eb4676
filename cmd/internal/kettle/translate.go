package kettle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ch2hive/export/job"
)

// draft is a job as its file spells it, with ${VARIABLES} in its values.
type draft struct {
	clickHouse, source, query, target, dateColumn, where, timestampFormat string

	partition, columns        []pair
	columnList, ignoreColumns []string
	nullString                *string
}

type pair struct{ key, value string }

// translator works on one transformation.
type translator struct {
	transformation
	importer *importer
	job      draft
	notes    []string
}

func (tr *translator) notef(format string, args ...any) {
	if note := oneLine(fmt.Sprintf(format, args...)); !slices.Contains(tr.notes, note) {
		tr.notes = append(tr.notes, note)
	}
}

func (tr *translator) translate() error {
	c, err := tr.chain()
	if err != nil {
		return err
	}
	server, err := tr.connect(c.input.Connection)
	if err != nil {
		return c.input.blame(err)
	}
	dates, err := evaluateDates(c.dates)
	if err != nil {
		return err
	}
	selected, err := tr.translateInput(c.input, dates, server.database)
	if err != nil {
		return c.input.blame(err)
	}
	for _, s := range c.fields {
		if err := tr.rearrange(selected, s); err != nil {
			return s.blame(err)
		}
	}
	return c.output.blame(tr.translateOutput(c.output, selected, server))
}

func (tr *translator) translateInput(s *step, dates []moment, database string) (*row[column], error) {
	if limit := strings.TrimSpace(s.Limit); limit != "" && limit != "0" {
		return nil, errors.New("it has a row limit, and a job copies every row; set the limit to 0")
	}
	if s.Lookup == "" && len(dates) > 0 {
		return nil, errors.New(`a step feeds it, but "Insert data from step" is empty`)
	}
	q, err := tr.readSQL(s, dates)
	if err != nil {
		return nil, err
	}
	q.foldDates()
	st := parseStatement(q.text)
	if st.table == "" {
		return tr.asQuery(q, st)
	}
	return tr.asSource(q, st, database)
}

// asSource gives the job a table and a filter, through which it can see the table's TTL and engine.
func (tr *translator) asSource(q *query, st statement, database string) (*row[column], error) {
	filter := q.findDayFilter(st.where)
	if st.usesAlias(q, filter) {
		return tr.asQuery(q, st)
	}
	tr.job.source = q.render(st.table)
	if !strings.Contains(st.table, ".") && !strings.ContainsRune(st.table, variableMark) {
		tr.job.source = database + "." + tr.job.source
	}
	tr.job.where = q.render(filter.rest)
	if filter.column == "" {
		tr.withoutDateColumn(tr.job.where)
	} else {
		tr.job.dateColumn = q.name(filter.column)
		tr.noteDay(filter.day)
	}
	selected := &row[column]{open: st.star}
	for _, item := range st.items {
		selected.add(q.name(item.name), column{expression: q.render(item.expression), isText: isText(item.expression)})
	}
	return selected, q.err
}

func (tr *translator) asQuery(q *query, st statement) (*row[column], error) {
	tr.job.query = q.render(q.text)
	tr.withoutDateColumn(tr.job.query)
	tr.notef("The SQL is more than one table and a filter, so it became a query, which hides the TTL and the engine: " +
		"ch2hive cannot warn before a day expires, nor add FINAL.")
	if st.star || len(st.items) == 0 || slices.ContainsFunc(st.items, func(i item) bool { return i.name == "" }) {
		return &row[column]{open: true}, q.err
	}
	selected := new(row[column])
	for _, item := range st.items {
		selected.add(q.name(item.name), column{expression: quoteName(q.name(item.name)), isText: isText(item.expression)})
	}
	return selected, q.err
}

func (tr *translator) withoutDateColumn(sql string) {
	tr.job.dateColumn = job.NoDateColumn
	if job.HasPlaceholder(sql) {
		tr.notef("The SQL chooses the rows itself, with {date} as the day before the run. " +
			"Check that they belong in that day's partition.")
	} else {
		tr.notef("The SQL does not depend on the date, so each run copies all its rows as a snapshot.")
	}
}

func (tr *translator) noteDay(day moment) {
	switch {
	case day.variable != "":
		tr.notef("The variable %s became the job's date: pass it as --date.", day.variable)
	case day.days != yesterday:
		tr.notef("Kettle copied the day %+d from the run's, and sync copies yesterday: pass --date '$[yyyy-MM-dd%+d]'.",
			day.days, day.days)
	}
}
