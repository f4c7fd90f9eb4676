// Package kettle turns Kettle transformations that copy a ClickHouse query into a Hive table's directory into jobs.
//
// It translates a transformation whole or not at all, needs no server, and never decodes a password.
package kettle

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"ch2hive/export/fault"
)

// Outcome is what became of one transformation, or of a file that could not be read.
type Outcome struct {
	// Name is the job's name, or the file's.
	Name string
	// Notes say what will differ from Kettle, and what is left to do.
	Notes []string
	// Err says why there is no job.
	Err error

	job draft
}

// Import translates .ktr files, repository exports, and folders of .ktr files. target, which needs there to be just one
// transformation, replaces the Hive table that the output's path names.
func Import(paths []string, target string) ([]Outcome, error) {
	files, err := findFiles(paths)
	if err != nil {
		return nil, fault.Usage.Wrap(err)
	}
	im := importer{target: target}
	for _, file := range files {
		im.addFile(file)
	}
	if target != "" && len(im.outcomes) > 1 {
		return nil, fault.Usage.Errorf("--target is for one transformation, and there are %d; import that one by itself", len(im.outcomes))
	}
	return im.outcomes, nil
}

func findFiles(paths []string) (files []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil {
			return nil, err
		} else if !info.IsDir() {
			files = append(files, path)
			continue
		}
		before := len(files)
		err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".ktr") {
				files = append(files, filepath.Join(path, name))
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s has no .ktr file; name a repository export by its own path", path)
		}
	}
	return files, nil
}

// importer keeps the names of jobs and of password variables apart over all files.
type importer struct {
	target   string
	outcomes []Outcome
	names    map[string]int
	logins   []string
}

func (im *importer) addFile(path string) {
	transformations, err := readFile(path)
	if err != nil {
		im.outcomes = append(im.outcomes, Outcome{Name: path, Err: err})
	}
	for _, t := range transformations {
		im.add(t, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	}
}

func (im *importer) add(t transformation, fileName string) {
	tr := translator{transformation: t, importer: im}
	outcome := Outcome{Name: im.jobName(cmp.Or(strings.TrimSpace(t.Name), fileName))}
	if outcome.Err = tr.translate(); outcome.Err == nil {
		outcome.job, outcome.Notes = tr.job, tr.notes
	}
	im.outcomes = append(im.outcomes, outcome)
}

// jobName makes a name that the job file accepts, and that no earlier job has.
func (im *importer) jobName(name string) string {
	name = strings.ReplaceAll(oneLine(name), "://", "_")
	name = cmp.Or(strings.TrimLeft(strings.ToValidUTF8(name[:min(len(name), 180)], ""), "-< "), "job")
	if im.names == nil {
		im.names = map[string]int{}
	}
	for im.names[name]++; im.names[name] > 1; im.names[name]++ {
		name = fmt.Sprintf("%s_%d", name, im.names[name])
	}
	return name
}

// passwordVariable gives each login a variable of its own.
func (im *importer) passwordVariable(login string) string {
	if !slices.Contains(im.logins, login) {
		im.logins = append(im.logins, login)
	}
	if i := slices.Index(im.logins, login); i > 0 {
		return fmt.Sprintf("CH_PASSWORD_%d", i+1)
	}
	return "CH_PASSWORD"
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsGraphic(r) }), " ")
}
