package chconn

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

func TestExceptionsAreFoundAtTheEndOfAnyBody(t *testing.T) {
	for _, text := range []string{
		"Code: 241, e.displayText() = DB::Exception: Out of\nmemory, e.what() = DB::Exception\n",
		"Code: 241, e.displayText() = DB::Exception: Out of memory (version 20.3.1.1)\n",
		"\r\n__exception__\r\nabcdefgh\r\nCode: 241. DB::Exception: Out of memory. (version 26.7.2.1)\n71 abcdefgh\r\n__exception__\r\n",
	} {
		body := &tail{r: iotest.HalfReader(strings.NewReader(strings.Repeat("rows", 50000) + text))}
		_, err := io.CopyN(io.Discard, body, 200010)
		require.NoError(t, err)
		assert.Equal(t, &ServerError{241, "Out of memory"}, body.exception())
	}
}

func TestErrorsAreSortedByCode(t *testing.T) {
	assert.True(t, fault.Passing(classify(&ServerError{Code: 202})))
	assert.Equal(t, fault.Usage, fault.KindOf(classify(&ServerError{Code: 62})))
	other := classify(&ServerError{Code: 395})
	assert.False(t, fault.Passing(other))
	assert.Equal(t, fault.Failed, fault.KindOf(other))
}

func TestOnlyWhatMattersIsPinned(t *testing.T) {
	settings, err := pin(map[string]string{"max_threads": "2"}, map[string]string{
		"timeout_overflow_mode": "break", "max_execution_time": "0.5",
		"result_overflow_mode": "break", "max_result_rows": "0",
		"use_query_cache": "1", "skip_unavailable_shards": "0", "limit": "0",
	})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"max_threads": "2", "timeout_overflow_mode": "throw", "use_query_cache": "0", "limit": "0"}, settings)

	_, err = pin(map[string]string{"limit": "5"}, map[string]string{"limit": "0"})
	assert.Equal(t, fault.Usage, fault.KindOf(err))
	_, err = pin(map[string]string{}, map[string]string{"use_query_cache": "1", "readonly": "1"})
	assert.Equal(t, fault.Refused, fault.KindOf(err))
}
