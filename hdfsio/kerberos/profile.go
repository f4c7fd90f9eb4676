package kerberos

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// maxIncludeDepth stops files that include each other.
const maxIncludeDepth = 10

// profile holds the values of krb5.conf files in the order read. gokrb5's own parser does not follow includes,
// keeps only the last [realms] section, and fails on settings that distributions ship.
type profile map[relation][]string

// relation is the place of `name = value`: in [section], and perhaps inside `group = { }`.
type relation struct{ section, group, name string }

// first returns the value that counts, of a setting outside any group.
func (p profile) first(section, name string) string {
	if values := p[relation{section: section, name: name}]; len(values) > 0 {
		return values[0]
	}
	return ""
}

var (
	includeLine = regexp.MustCompile(`^(include|includedir)\s+([^=\s].*)$`)
	sectionLine = regexp.MustCompile(`^\[(.*)\]`)
	comment     = regexp.MustCompile(`(^|\s)[#;].*`)
	// includedName leaves out the backups of editors and package managers, as MIT Kerberos does.
	includedName = regexp.MustCompile(`^([\w-]+|[^.].*\.conf)$`)
)

func (p profile) read(file string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: includes nest more than %d deep: remove the loop", file, maxIncludeDepth)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var section string
	var groups []string
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		line = strings.TrimSpace(comment.ReplaceAllString(line, ""))
		name, value, isRelation := strings.Cut(line, "=")
		name, value = strings.Trim(name, " \t*"), strings.Trim(value, " \t\"*")
		if include := includeLine.FindStringSubmatch(line); include != nil {
			if err := p.include(include[1], include[2], depth+1); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		} else if header := sectionLine.FindStringSubmatch(line); header != nil {
			section, groups = header[1], nil
		} else if strings.HasPrefix(line, "}") && len(groups) > 0 {
			groups = groups[:len(groups)-1]
		} else if isRelation && (value == "{" || value == "" && section == "realms" && len(groups) == 0) {
			groups = append(groups, name) // a realm's brace may be on the next line
		} else if isRelation {
			key := relation{section, strings.Join(groups, "/"), name}
			p[key] = append(p[key], value)
		}
	}
	return nil
}

func (p profile) include(directive, path string, depth int) error {
	if directive == "include" {
		return p.read(path, depth)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.IsDir() || !includedName.MatchString(entry.Name()) {
			continue
		}
		if err := p.read(filepath.Join(path, entry.Name()), depth); err != nil {
			return err
		}
	}
	return nil
}
