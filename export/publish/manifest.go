package publish

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"time"

	"ch2hive/export/fault"
	"ch2hive/hdfsio/retry"
)

const (
	manifestName  = ".ch2hive.json"
	formatVersion = 1
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("damaged")
)

// Manifest describes one version of a partition. Files, RolledBack, Foreign and Written are filled in by this package.
type Manifest struct {
	Files []File `json:"files"`
	Rows  int64  `json:"rows"`
	// Fingerprint stands for the source rows. Without one, no two versions count as the same.
	Fingerprint string  `json:"fingerprint"`
	Mapping     Mapping `json:"mapping"`
	Job         string  `json:"job"`
	Source      string  `json:"source"`
	// Partial means that the source had already begun to forget the rows.
	Partial bool `json:"partial,omitempty"`
	// Merged has the last period that each job has merged in, and MergedBefore some that led up to it, oldest first.
	Merged       map[string]Merge   `json:"merged,omitempty"`
	MergedBefore map[string][]Merge `json:"merged_before,omitempty"`
	// Committed stands in for Files in a transactional table.
	Committed *Committed `json:"committed,omitempty"`

	Table      string `json:"table"`
	Partition  string `json:"partition"`
	Written    Stamp  `json:"written"`
	RolledBack *Stamp `json:"rolled_back,omitempty"`
	// Foreign means that a rollback put back another tool's files, of which only names and sizes are known.
	Foreign bool `json:"foreign,omitempty"`
}

// Committed is what a transactional partition held once Hive had written it.
type Committed struct {
	// Entries are the names in its directory.
	Entries []string `json:"entries"`
	// Digest stands for its rows, as Hive reads them.
	Digest string `json:"digest"`
}

// File is a data file.
type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	// CRC32C is eight hex digits, or empty for a file that another tool wrote.
	CRC32C string `json:"crc32c,omitempty"`
}

// Mapping says how source rows became the table's. Hash decides whether two are the same; the rest is for people.
type Mapping struct {
	Hash    string   `json:"hash"`
	Columns []string `json:"columns"`
	Query   string   `json:"query"`
}

// Merge is a period as it was when a job merged it.
type Merge struct {
	Period      string `json:"period"`
	Rows        int64  `json:"rows"`
	Fingerprint string `json:"fingerprint"`
	// Mapping is the hash of the job's.
	Mapping string `json:"mapping,omitempty"`
	Partial bool   `json:"partial,omitempty"`
}

// Stamp says who did something, and when.
type Stamp struct {
	Run     string    `json:"run"`
	User    string    `json:"user"`
	Host    string    `json:"host"`
	Version string    `json:"version"`
	Time    time.Time `json:"time"`
}

// Bytes is the size of all files.
func (m *Manifest) Bytes() (total int64) {
	for _, file := range m.Files {
		total += file.Size
	}
	return total
}

func (m *Manifest) sameContent(other *Manifest) bool {
	return m.Fingerprint != "" && m.Fingerprint == other.Fingerprint && m.Rows == other.Rows &&
		m.Mapping.Hash == other.Mapping.Hash && maps.Equal(m.Merged, other.Merged)
}

// sealed is how manifests and pieces' records are stored. The checksum covers the bytes of Content.
type sealed struct {
	Version int             `json:"version"`
	CRC32C  string          `json:"crc32c"`
	Content json.RawMessage `json:"content"`
}

func hex32(sum uint32) string { return fmt.Sprintf("%08x", sum) }

func seal(record any) ([]byte, error) {
	content, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return nil, err
	}
	sum := hex32(crc32.Checksum(content, castagnoli))
	return fmt.Appendf(nil, `{"version": %d, "crc32c": %q, "content": %s}`+"\n", formatVersion, sum, content), nil
}

func unseal(data []byte, record any) error {
	var s sealed
	err := json.Unmarshal(data, &s)
	switch {
	case s.Version > formatVersion:
		return fault.Refused.Errorf("it has format %d and this ch2hive knows %d; use a newer ch2hive", s.Version, formatVersion)
	case err != nil, s.Version < 1, s.CRC32C != hex32(crc32.Checksum(s.Content, castagnoli)):
		return errDamaged
	case json.Unmarshal(s.Content, record) != nil:
		return errDamaged
	}
	return nil
}

func (t *Table) writeRecord(ctx context.Context, name string, record any) error {
	data, err := seal(record)
	if err != nil {
		return err
	}
	return retry.WriteFile(ctx, t.fs, name, data)
}

func (t *Table) readRecord(ctx context.Context, name string, record any) error {
	data, err := retry.ReadFile(ctx, t.fs, name)
	if err == nil {
		err = unseal(data, record)
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	return nil
}
