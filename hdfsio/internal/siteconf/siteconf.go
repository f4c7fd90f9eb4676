// Package siteconf reads Hadoop's *-site.xml files the way Hadoop does:
// with XInclude, final properties, trimmed values and ${variables}.
package siteconf

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"
)

// maxDepth bounds nested includes and variables, which may form a loop. It is Hadoop's limit for variables.
const maxDepth = 20

// maxValue bounds the growth of a value whose variables refer to each other.
const maxValue = 1 << 16

// ErrNoFiles means that a directory holds neither core-site.xml nor hdfs-site.xml.
var ErrNoFiles = errors.New("no core-site.xml or hdfs-site.xml")

// Conf is a set of Hadoop properties. The zero value has none.
type Conf struct {
	properties map[string]property
	getenv     func(string) string
}

type property struct {
	value string
	final bool
}

// element is a configuration, a property, an include or an include's fallback.
type element struct {
	XMLName  xml.Name
	Href     string    `xml:"href,attr"`
	Name     string    `xml:"name"`
	Value    string    `xml:"value"`
	Final    string    `xml:"final"`
	Children []element `xml:",any"`
}

// Load reads core-site.xml and hdfs-site.xml from dir. getenv resolves ${env.NAME}.
func Load(dir string, getenv func(string) string) (Conf, error) {
	conf := Conf{properties: map[string]property{}, getenv: getenv}
	result := ErrNoFiles
	for _, name := range []string{"core-site.xml", "hdfs-site.xml"} {
		file := filepath.Join(dir, name)
		if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := conf.addFile(file, 0); err != nil {
			return Conf{}, err
		}
		result = nil
	}
	return conf, result
}

func (c Conf) addFile(file string, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("%s: includes nest more than %d deep: remove the loop", file, maxDepth)
	}
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()

	decoder := xml.NewDecoder(f)
	decoder.CharsetReader = charset.NewReaderLabel
	var root element
	if err := decoder.Decode(&root); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return c.add(root, filepath.Dir(file), depth)
}

func (c Conf) add(e element, dir string, depth int) error {
	switch e.XMLName.Local {
	case "property":
		if name := strings.TrimSpace(e.Name); e.Value != "" && !c.properties[name].final {
			c.properties[name] = property{strings.TrimSpace(e.Value), strings.TrimSpace(e.Final) == "true"}
		}
		return nil
	case "include":
		file := strings.TrimPrefix(e.Href, "file:")
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		err := c.addFile(file, depth+1)
		if hasFallback := len(e.Children) > 0; !hasFallback || !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, child := range e.Children {
		if err := c.add(child, dir, depth); err != nil {
			return err
		}
	}
	return nil
}

var variable = regexp.MustCompile(`\$\{[^${} ]+\}`)

// Get returns a property's value, or "" if it is not set. A variable that has no value stays as it is.
func (c Conf) Get(name string) string {
	value := c.properties[name].value
	for i := 0; i < maxDepth && len(value) < maxValue; i++ {
		value = variable.ReplaceAllStringFunc(value, c.expand)
	}
	return value
}

// List returns the items of a comma-separated property.
func (c Conf) List(name string) []string {
	return strings.Fields(strings.ReplaceAll(c.Get(name), ",", " "))
}

// Is reports whether a property has the given value, in any letter case.
func (c Conf) Is(name, value string) bool { return strings.EqualFold(c.Get(name), value) }

// expand resolves ${property}, ${env.NAME}, ${env.NAME:-default} or ${env.NAME-default}.
func (c Conf) expand(reference string) string {
	name := reference[len("${") : len(reference)-len("}")]
	if p, ok := c.properties[name]; ok {
		return p.value
	}
	if name, ok := strings.CutPrefix(name, "env."); ok {
		name, fallback, hasFallback := strings.Cut(name, "-")
		if value := c.getenv(strings.TrimSuffix(name, ":")); value != "" {
			return value
		}
		if hasFallback {
			return fallback
		}
	}
	return reference
}
