package kettle

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Limits on a file, which may be the export of a whole repository, and on one transformation.
const (
	maxBytes    = 256 << 20
	maxDepth    = 64
	maxElements = 200_000
	maxSteps    = 1000
	maxCode     = 256 << 10
)

type transformation struct {
	Name       string `xml:"info>name"`
	Parameters []struct {
		Name    string `xml:"name"`
		Default string `xml:"default_value"`
	} `xml:"info>parameters>parameter"`
	Connections []connection `xml:"connection"`
	Hops        []struct {
		From    string `xml:"from"`
		To      string `xml:"to"`
		Enabled flag   `xml:"enabled"`
	} `xml:"order>hop"`
	Steps []*step `xml:"step"`
}

// step has the elements of every type of step that can be translated.
type step struct {
	Name   string  `xml:"name"`
	Type   string  `xml:"type"`
	Drawn  flag    `xml:"GUI>draw"`
	Fields []field `xml:"fields>field"`

	// Select values
	KeepOthers flag     `xml:"fields>select_unspecified"`
	Removed    []string `xml:"fields>remove>name"`
	Converted  []field  `xml:"fields>meta"`

	// JavaScript
	Scripts []struct {
		Type string `xml:"jsScript_type"`
		Text string `xml:"jsScript_script"`
	} `xml:"jsScripts>jsScript"`

	// Table input
	Connection   string `xml:"connection"`
	SQL          string `xml:"sql"`
	Limit        string `xml:"limit"`
	Lookup       string `xml:"lookup"`
	UseVariables flag   `xml:"variables_active"`

	// File output
	Path        string `xml:"file>name"`
	PathInField flag   `xml:"fileNameInField"`
	Append      flag   `xml:"file>append"`
	FastDump    flag   `xml:"file>fast_dump"`
	Enclosure   string `xml:"enclosure"`
	Enclosed    flag   `xml:"enclosure_forced"`
	Encoding    string `xml:"encoding"`
}

type field struct {
	Name      string `xml:"name"`
	Rename    string `xml:"rename"`
	Type      string `xml:"type"`
	Length    string `xml:"length"`
	Precision string `xml:"precision"`
	Replace   flag   `xml:"replace"`
	Mask      string `xml:"conversion_mask"`
	Zone      string `xml:"date_format_timezone"`
	Format    string `xml:"format"`
	NullText  string `xml:"nullif"`
	Trim      string `xml:"trim_type"`
}

// flag is Kettle's Y or N. Some are on when missing.
type flag string

func (f flag) yes() bool { return strings.EqualFold(strings.TrimSpace(string(f)), "Y") }
func (f flag) no() bool  { return strings.EqualFold(strings.TrimSpace(string(f)), "N") }

func readFile(path string) ([]transformation, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return read(file)
}

// read returns the transformation of a .ktr file, or all those of a repository export.
func read(in io.Reader) ([]transformation, error) {
	source := &limitedTokens{source: xml.NewDecoder(io.LimitReader(in, maxBytes))}
	decoder := xml.NewTokenDecoder(source)
	var found []transformation
	for {
		source.elements = 0
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if start, ok := token.(xml.StartElement); ok {
			switch start.Name.Local {
			case "repository", "transformations":
			case "transformation":
				found = append(found, transformation{})
				err = decoder.DecodeElement(&found[len(found)-1], &start)
			default:
				err = decoder.Skip()
			}
		}
		if err != nil {
			return nil, err
		}
	}
	if len(found) == 0 {
		return nil, errors.New("it holds no transformation; give a .ktr file or a repository export, not a .kjb job")
	}
	return found, nil
}

// limitedTokens enforces the limits, and words errors without the library's excerpts, which may be of a password.
type limitedTokens struct {
	source          *xml.Decoder
	depth, elements int
}

func (l *limitedTokens) Token() (xml.Token, error) {
	token, err := l.source.Token()
	switch token.(type) {
	case xml.StartElement:
		l.depth++
		l.elements++
	case xml.EndElement:
		l.depth--
	}
	line, _ := l.source.InputPos()
	switch {
	case l.source.InputOffset() >= maxBytes:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB; export one folder of the repository at a time", maxBytes>>20)
	case l.depth > maxDepth || l.elements > maxElements:
		return nil, fmt.Errorf("line %d is past the limits of %d levels and %d elements a transformation", line, maxDepth, maxElements)
	case err != nil && err != io.EOF:
		return nil, fmt.Errorf("line %d is not well-formed XML in UTF-8; save or export it again from Spoon", line)
	}
	return token, err
}
