package kettle

import (
	"bytes"
	"fmt"
	"html"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/jobfile"
	"ch2hive/export/job"
)

const generic = `<type>GENERIC</type><attributes><attribute><code>CUSTOM_URL</code><attribute>%s</attribute></attribute></attributes>`

// ktr chains steps, each given as its elements, and names them s0, s1 and so on.
func ktr(steps ...string) string {
	text := `<transformation><info><name>t</name><parameters>
		<parameter><name>shop.id</name><default_value>7</default_value></parameter>
		<parameter><name>when</name><default_value>20241016</default_value></parameter>
		<parameter><name>PASS</name><default_value>hunter2</default_value></parameter></parameters></info>
		<connection><name>c</name>` + fmt.Sprintf(generic, "jdbc:clickhouse://h:8123/db") + `</connection>`
	for i, s := range steps {
		if i > 0 {
			text += fmt.Sprintf("<order><hop><from>s%d</from><to>s%d</to><enabled>Y</enabled></hop></order>", i-1, i)
			s += fmt.Sprintf("<lookup>s%d</lookup>", i-1)
		}
		text += fmt.Sprintf("<step><name>s%d</name>%s</step>", i, s)
	}
	return text + "</transformation>"
}

func system(kinds ...string) string {
	text := "<type>SystemInfo</type><fields>"
	for i, kind := range kinds {
		text += fmt.Sprintf("<field><name>d%d</name><type>%s</type></field>", i, kind)
	}
	return text + "</fields>"
}

// script replaces the field d0.
func script(code string) string {
	return "<type>ScriptValueMod</type><jsScripts><jsScript><jsScript_script>" + html.EscapeString(code) +
		"</jsScript_script></jsScript></jsScripts><fields><field><name>d0</name><replace>Y</replace></field></fields>"
}

func input(sql string) string {
	return "<type>TableInput</type><connection>c</connection><variables_active>Y</variables_active><sql>" + html.EscapeString(sql) + "</sql>"
}

func selecting(fields string) string {
	return "<type>SelectValues</type><fields>" + fields + "</fields>"
}

// output takes fields as "name,type,format,nullif".
func output(fields ...string) string {
	text := "<type>TextFileOutput</type><file><name>/warehouse/dwd.db/t/file</name></file><fields>"
	for _, f := range fields {
		parts := strings.Split(f+",,,", ",")
		text += fmt.Sprintf("<field><name>%s</name><type>%s</type><format>%s</format><nullif>%s</nullif></field>", parts[0], parts[1], parts[2], parts[3])
	}
	return text + "</fields>"
}

// convert returns the outcomes of a document, and the job file, which must parse.
func convert(t *testing.T, document string) ([]Outcome, string, *jobfile.File) {
	transformations, err := read(strings.NewReader(document))
	require.NoError(t, err)
	var im importer
	for _, tr := range transformations {
		im.add(tr, "file")
	}
	var out bytes.Buffer
	require.NoError(t, Write(&out, im.outcomes))
	file, err := jobfile.Parse("jobs.yaml", out.Bytes())
	require.NoError(t, err, out.String())
	return im.outcomes, out.String(), file
}

// imported returns the document's one job, and its notes.
func imported(t *testing.T, document string) (job.Job, string) {
	outcomes, text, file := convert(t, document)
	require.NoError(t, outcomes[0].Err)
	require.NotContains(t, text, "hunter2")
	j, err := file.Job(outcomes[0].Name, nil)
	require.NoError(t, err, text)
	return j, strings.Join(outcomes[0].Notes, "\n")
}
