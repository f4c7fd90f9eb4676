package orc

import (
	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

// texts encodes strings and binaries. A stripe has one encoding, so the first row group's strings go through
// a dictionary on trial, and are written only once it is known whether that pays.
type texts struct {
	direct
	id int
	// ordered is false for char(n): Hive pads the constants of a filter, and compares rows without padding.
	ordered bool
	// dictionary is nil in the direct encoding.
	dictionary *columnar.Dictionary
	numbers    *stream
	ids        []int32
	onTrial    bool
	trialBytes int
	// seenIn holds, for each entry, the last row group whose bounds took it in, counting from 1.
	seenIn []uint16
	groups uint16
}

func newTexts(t batch.Type, id int, s *scratch) *texts {
	e := &texts{direct: direct{s, encodingDirectV2, s.newStream(streamData), []*stream{s.newStream(streamLength)}}, id: id}
	e.ordered = t.Kind == batch.String && !t.Padded
	if t.Kind == batch.String && s.trials.Due(id) {
		e.dictionary, e.numbers, e.onTrial = &columnar.Dictionary{}, s.newStream(streamData), true
	}
	return e
}

func (e *texts) mark() {
	if len(e.ids) > 0 {
		e.judge()
	}
	e.groups++
	e.direct.mark()
	if e.dictionary != nil {
		e.numbers.mark(0)
	}
}

func (e *texts) add(c *batch.Column, rows []int32, group *stats) {
	spans := columnar.Gather(&e.scratch.spans, c.Spans, rows)
	if e.dictionary == nil {
		group.sum += e.writeStrings(e.raw, e.runs[0], c.Data, spans)
		if e.ordered {
			group.text.Add(c.Data, spans)
		}
		return
	}
	start, length := len(e.ids), 0
	e.ids, length = e.dictionary.AppendIDs(e.ids, c.Data, spans)
	e.trialBytes += length
	group.sum += int64(length)
	if e.ordered {
		e.bound(e.ids[start:], &group.text)
	}
	if !e.onTrial {
		e.writeIDs()
	} else if len(e.dictionary.Values.Data) >= columnar.MaxTrialBytes {
		e.judge()
	}
}

// bound compares each entry once in a row group, however often it occurs.
func (e *texts) bound(ids []int32, bounds *columnar.TextBounds) {
	e.seenIn = append(e.seenIn, make([]uint16, e.dictionary.Len()-len(e.seenIn))...)
	entries, fresh, n := &e.dictionary.Values, batch.Resize(e.scratch.spans, len(ids)), 0
	for _, id := range ids {
		fresh[n] = entries.Spans[id]
		n += int(columnar.Bit(e.seenIn[id] != e.groups))
		e.seenIn[id] = e.groups
	}
	e.scratch.spans = fresh
	bounds.Add(entries.Data, fresh[:n])
}

// judge ends the trial, and writes the strings that waited for it.
func (e *texts) judge() {
	e.onTrial = false
	d := e.dictionary
	if len(e.ids) > 0 && columnar.Pays(len(d.Values.Data)+d.Len(), e.trialBytes+len(e.ids)) {
		e.writeIDs()
		return
	}
	if len(e.ids) > 0 {
		e.scratch.trials.Lost(e.id)
	}
	e.writeStrings(e.raw, e.runs[0], d.Values.Data, d.Spans(e.ids))
	e.dictionary, e.ids, e.seenIn = nil, nil, nil
}

func (e *texts) writeIDs() {
	words := e.scratch.resizeWords(len(e.ids))
	for i, id := range e.ids {
		words[i] = uint64(id)
	}
	e.numbers.writeUnsigned(words)
	e.ids = e.ids[:0]
}

// writeStrings returns the total of their lengths.
func (e *texts) writeStrings(contents, lengths *stream, data []byte, spans []batch.Span) (total int64) {
	contents.text = true
	words := e.scratch.resizeWords(len(spans))
	for i, s := range spans {
		contents.write(data[s.Start:s.End])
		words[i] = uint64(s.End - s.Start)
		total += int64(s.End - s.Start)
	}
	lengths.writeUnsigned(words)
	return total
}

func (e *texts) size() int {
	if e.dictionary == nil {
		return e.direct.size()
	}
	return e.dictionary.Size() + e.numbers.size() + 4*cap(e.ids) + 2*cap(e.seenIn)
}

func (e *texts) finish() ([]*stream, message) {
	if e.onTrial {
		e.judge()
	}
	if e.dictionary == nil {
		return e.direct.finish()
	}
	contents, lengths := e.scratch.newStream(streamDictionaryData), e.scratch.newStream(streamLength)
	e.writeStrings(contents, lengths, e.dictionary.Values.Data, e.dictionary.Values.Spans)
	encoding := message{}.uint(encodingKind, encodingDictionaryV2).uint(encodingDictionarySize, uint64(e.dictionary.Len()))
	return []*stream{e.numbers, contents, lengths}, encoding
}
