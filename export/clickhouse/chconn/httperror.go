package chconn

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"

	"github.com/ClickHouse/ch-go/compress"

	"ch2hive/export/fault"
)

const (
	exceptionHeader = "X-ClickHouse-Exception-Code"
	tailBytes       = 16 << 10
)

var exceptionText = regexp.MustCompile(`(?s)Code: (\d+)[.,] (?:e\.displayText\(\) = )?(DB::.*)`)

// tail remembers the last bytes of a stream, which is where a server puts an exception once it has sent status 200.
type tail struct {
	r    io.Reader
	last []byte
	// ended is set once a read has failed, at the stream's end or otherwise.
	ended error
}

func (t *tail) Read(p []byte) (n int, err error) {
	if t.ended != nil {
		return 0, t.ended
	}
	n, t.ended = t.r.Read(p)
	if len(t.last)+n > 2*tailBytes {
		t.last = append(t.last[:0], t.last[len(t.last)-max(tailBytes-n, 0):]...)
	}
	t.last = append(t.last, p[max(n-tailBytes, 0):n]...)
	return n, t.ended
}

// exception reads on a little, and looks for an exception if that reaches the end.
func (t *tail) exception() *ServerError {
	if _, err := io.CopyN(io.Discard, t, tailBytes); err == nil {
		return nil
	}
	return findException(t.last)
}

func findException(text []byte) *ServerError {
	match := exceptionText.FindSubmatch(text)
	if match == nil {
		return nil
	}
	code, _ := strconv.Atoi(string(match[1]))
	return newServerError(code, string(match[2]))
}

// lateException explains why a reply could not be decoded. The decoder has already refused it: the text only gives the cause.
func lateException(err error, body, wire *tail) error {
	if _, ours := errors.AsType[receiverError](err); ours {
		return err
	}
	if e := body.exception(); e != nil {
		return e
	}
	if e := wire.exception(); e != nil {
		return e
	}
	if _, damaged := errors.AsType[*compress.CorruptedDataErr](err); damaged {
		return linkError{err}
	}
	return err
}

// refusal reads a reply that brings no result.
func refusal(response *http.Response, body io.Reader) error {
	text, _ := io.ReadAll(io.LimitReader(body, 1<<20))
	if unpacked, _ := io.ReadAll(compress.NewReader(bytes.NewReader(text))); len(unpacked) > 0 {
		text = unpacked
	}
	if e := findException(text); e != nil {
		return e
	}
	if code, err := strconv.Atoi(response.Header.Get(exceptionHeader)); err == nil {
		return newServerError(code, "the query failed")
	}
	status := response.StatusCode
	err := fmt.Errorf("HTTP status %d %s", status, http.StatusText(status))
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
		return linkError{err}
	}
	return fault.Usage.Errorf("%w. Fix: check that the URL leads to ClickHouse's HTTP port, usually 8123, with the right credentials and certificate", err)
}
