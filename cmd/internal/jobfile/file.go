// Package jobfile reads the YAML file that names jobs. docs/job-file.md describes the format.
//
// Every error is of the kind fault.Usage, gives the file and line where it can, and holds no secret.
package jobfile

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"ch2hive/export/fault"
)

// DefaultPath is where the job file is unless someone says otherwise.
const DefaultPath = "/etc/ch2hive/jobs.yaml"

const maxBytes = 4 << 20

// connectionKeys may also stand at the top of the file.
var connectionKeys = []string{"clickhouse", "hive", "clickhouse_password_file", "hive_password_file"}

// File is a job file whose keys and shapes are right. Values are read only when Job asks for them, so a variable that
// one job lacks does not stop another. The zero File has no jobs and no defaults.
type File struct {
	path     string
	defaults []entry
	jobs     []namedJob
}

type namedJob struct {
	name    string
	line    int
	entries []entry
}

// Load reads the file at path. If there is none, errors.Is(err, fs.ErrNotExist).
func Load(path string) (*File, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, fault.Usage.Errorf("cannot read the job file: %w", err)
	}
	defer in.Close()
	data, err := io.ReadAll(io.LimitReader(in, maxBytes+1))
	if err != nil {
		return nil, fault.Usage.Errorf("cannot read the job file: %w", err)
	}
	return Parse(path, data)
}

// Parse is Load for the content of the file at path.
func Parse(path string, data []byte) (*File, error) {
	f := &File{path: path}
	if len(data) > maxBytes {
		return nil, fault.Usage.Errorf("%s is larger than the limit of %d MiB; split it into several job files", path, maxBytes>>20)
	}
	root, err := decode(data)
	if err == nil && root != nil {
		err = f.readTop(new(reader), root)
	}
	if err != nil {
		return nil, f.locate(cmp.Or(findLookAlike(data), err))
	}
	return f, nil
}

func (f *File) readTop(r *reader, root *yaml.Node) error {
	top, err := r.mapping(root, "the file")
	if err != nil {
		return err
	}
	var connections, defaults []entry
	for _, e := range top {
		switch {
		case e.key == "jobs":
			err = f.readJobs(r, e.node)
		case e.key == "defaults":
			defaults, err = r.job(e.node, "defaults")
		case slices.Contains(connectionKeys, e.key):
			err = r.readValue(&e)
			connections = append(connections, e)
		case slices.Contains(allKeys, e.key):
			err = errorAt(e.line, "%s belongs in a job or under defaults; indent it there", e.key)
		default:
			err = unknownKey(e, append([]string{"jobs", "defaults"}, connectionKeys...))
		}
		if err != nil {
			return err
		}
	}
	f.defaults = overlay(connections, defaults)
	return nil
}

func (f *File) readJobs(r *reader, node *yaml.Node) error {
	jobs, err := r.mapping(node, "jobs")
	if err != nil {
		return err
	}
	for _, j := range jobs {
		if !ValidName(j.key) {
			return errorAt(j.line, "a job's name has 1 to %d bytes of printable text, no ://, and no dash at its start", maxName)
		}
		entries, err := r.job(j.node, "the job "+j.key)
		if err != nil {
			return err
		}
		f.jobs = append(f.jobs, namedJob{j.key, j.line, entries})
	}
	return nil
}

const maxName = 200

// ValidName reports whether a job may have this name. It must pass as an argument, and print on one line.
func ValidName(name string) bool {
	return name != "" && len(name) <= maxName && name[0] != '-' && !strings.Contains(name, "://") &&
		!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) })
}

// Names returns the jobs' names in the file's order.
func (f *File) Names() []string {
	names := make([]string, len(f.jobs))
	for i, j := range f.jobs {
		names[i] = j.name
	}
	return names
}

// Select returns the jobs to run: those named, in that order; all of them; or, given neither, the file's only job.
func (f *File) Select(names []string, all bool) ([]string, error) {
	switch {
	case all && len(names) > 0:
		return nil, fault.Usage.Errorf("give job names or --all, not both")
	case len(f.jobs) == 0:
		return nil, fault.Usage.Errorf("%s has no jobs; add one under jobs:, or give --source and --target", f.path)
	case all || len(names) == 0 && len(f.jobs) == 1:
		return f.Names(), nil
	case len(names) == 0:
		return nil, fault.Usage.Errorf("%s has %d jobs; give --all, or name some of: %s", f.path, len(f.jobs), list(f.Names()))
	}
	var selected []string
	for _, name := range names {
		if _, err := f.find(name); err != nil {
			return nil, err
		}
		if !slices.Contains(selected, name) {
			selected = append(selected, name)
		}
	}
	return selected, nil
}

func (f *File) find(name string) (namedJob, error) {
	if i := slices.IndexFunc(f.jobs, func(j namedJob) bool { return j.name == name }); i >= 0 {
		return f.jobs[i], nil
	}
	shown := "of that name"
	if ValidName(name) {
		shown = fmt.Sprintf("%q", name)
	}
	return namedJob{}, fault.Usage.Errorf("%s has no job %s; %s", f.path, shown, suggest(name, f.Names()))
}
