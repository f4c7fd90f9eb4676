package chconn

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"

	"ch2hive/export/clickhouse/native"
	"ch2hive/export/fault"
)

// ServerError is an exception that ClickHouse sent.
type ServerError struct {
	Code    int
	Message string
}

func (e *ServerError) Error() string { return fmt.Sprintf("%s (code %d)", e.Message, e.Code) }

// Passing reports whether the server was busy, short of something, or cut off from another.
func (e *ServerError) Passing() bool { return slices.Contains(passingCodes, e.Code) }

// HasCode reports whether err is a ServerError with one of the codes.
func HasCode(err error, codes ...int) bool {
	e, ok := errors.AsType[*ServerError](err)
	return ok && slices.Contains(codes, e.Code)
}

const (
	codeReadonly            = 164
	codeConstraintViolation = 452
)

var passingCodes = []int{
	3,   // UNEXPECTED_END_OF_FILE
	32,  // ATTEMPT_TO_READ_AFTER_EOF
	159, // TIMEOUT_EXCEEDED
	198, // DNS_ERROR
	202, // TOO_MANY_SIMULTANEOUS_QUERIES
	203, // NO_FREE_CONNECTION
	209, // SOCKET_TIMEOUT
	210, // NETWORK_ERROR
	236, // ABORTED
	241, // MEMORY_LIMIT_EXCEEDED
	242, // TABLE_IS_READ_ONLY
	279, // ALL_CONNECTION_TRIES_FAILED
	297, // SHARD_HAS_NO_CONNECTIONS
	369, // ALL_REPLICAS_ARE_STALE
	439, // CANNOT_SCHEDULE_TASK
	473, // DEADLOCK_AVOIDED
	519, // NO_REMOTE_SHARD_AVAILABLE
	735, // QUERY_WAS_CANCELLED_BY_CLIENT
	745, // SERVER_OVERLOADED
	999, // KEEPER_EXCEPTION
}

// usageCodes are mistakes in the job's SQL, settings or credentials, and limits in the user's profile.
var usageCodes = []int{
	10,  // NOT_FOUND_COLUMN_IN_BLOCK
	16,  // NO_SUCH_COLUMN_IN_TABLE
	36,  // BAD_ARGUMENTS
	42,  // NUMBER_OF_ARGUMENTS_DOESNT_MATCH
	43,  // ILLEGAL_TYPE_OF_ARGUMENT
	44,  // ILLEGAL_COLUMN
	46,  // UNKNOWN_FUNCTION
	47,  // UNKNOWN_IDENTIFIER
	50,  // UNKNOWN_TYPE
	53,  // TYPE_MISMATCH
	59,  // ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER
	60,  // UNKNOWN_TABLE
	62,  // SYNTAX_ERROR
	81,  // UNKNOWN_DATABASE
	115, // UNKNOWN_SETTING
	158, // TOO_MANY_ROWS
	codeReadonly,
	181, // ILLEGAL_FINAL
	184, // ILLEGAL_AGGREGATION
	192, // UNKNOWN_USER
	193, // WRONG_PASSWORD
	194, // REQUIRED_PASSWORD
	195, // IP_ADDRESS_NOT_ALLOWED
	215, // NOT_AN_AGGREGATE
	291, // DATABASE_ACCESS_DENIED
	307, // TOO_MANY_BYTES
	386, // NO_COMMON_TYPE
	396, // TOO_MANY_ROWS_OR_BYTES
	codeConstraintViolation,
	497, // ACCESS_DENIED
	516, // AUTHENTICATION_FAILED
	620, // QUERY_NOT_ALLOWED
}

// noise is what servers put around a message: class names, advice on resetting passwords, a stack, their version.
var noise = regexp.MustCompile(`(?s)DB::(Net)?Exception: |(\n\nIf you |, e\.what\(\) = |[.,] Stack trace| \(version \d|Expected one of: ).*`)

func newServerError(code int, message string) *ServerError {
	const longest = 600
	message = strings.Join(strings.Fields(noise.ReplaceAllString(message, "")), " ")
	if len(message) > longest {
		message = strings.ToValidUTF8(message[:longest], "") + "…"
	}
	return &ServerError{code, strings.TrimSuffix(message, ".")}
}

// linkError is a failure to reach the server or to get its whole reply.
type linkError struct{ error }

func (linkError) Passing() bool   { return true }
func (e linkError) Unwrap() error { return e.error }

// Interrupted marks err as a broken exchange, which is worth another try.
func Interrupted(err error) error { return linkError{err} }

// classify gives an exchange's error its kind, and drops the libraries' account of where it arose.
func classify(err error) error {
	var (
		certificate *tls.CertificateVerificationError
		record      tls.RecordHeaderError
		operation   *net.OpError
		network     net.Error
		checksum    *ch.CorruptedDataErr
		link        linkError
	)
	switch {
	case fault.KindOf(err) != fault.Failed:
		return err
	case HasCode(err, usageCodes...):
		return fault.Usage.Wrap(err)
	case errors.As(err, &certificate):
		return fault.Usage.Errorf("%w. Fix: name the certificate's authority with sslrootcert=FILE in the URL, and use the host name that it is for", certificate)
	case errors.As(err, &record):
		return fault.Usage.Errorf("the port does not speak TLS. Fix: use the secure port, usually 9440 or 8443")
	case errors.As(err, &operation) && operation.Op == "remote error":
		return fault.Usage.Errorf("%w. Fix: give a client certificate that the server accepts, with sslcert=FILE&sslkey=FILE in the URL", operation)
	case errors.As(err, &link):
		return link
	case operation != nil:
		return linkError{operation}
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return linkError{errors.New("the connection ended before the reply did")}
	case errors.As(err, &network), errors.As(err, &checksum), errors.Is(err, native.ErrCorrupt):
		return linkError{err}
	}
	return err
}
