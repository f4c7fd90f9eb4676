package hs2

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/beltran/gohive/hiveserver"
)

// ErrSetup matches, through errors.Is, each failure that only a person can cure:
// a bad URL, a refused login, a certificate that is not trusted, a missing privilege.
var ErrSetup = errors.New("the Hive connection is not set up correctly")

type setupError struct{ error }

func setupErrorf(format string, args ...any) error { return setupError{fmt.Errorf(format, args...)} }

func (e setupError) Unwrap() error      { return e.error }
func (setupError) Is(target error) bool { return target == ErrSetup }
func (setupError) Passing() bool        { return false }

// linkError is a connection or session that could not be made, or was lost.
type linkError struct{ error }

func (e linkError) Unwrap() error { return e.error }
func (linkError) Passing() bool   { return true }

func passing(err error) bool {
	var p interface{ Passing() bool }
	return errors.As(err, &p) && p.Passing()
}

// ServerError is Hive's own answer to a statement that failed.
type ServerError struct {
	Code     int    // Hive's ErrorMsg number, such as 10001 for a missing table
	SQLState string // may be empty
	Message  string // one line, without the stack trace

	exceptions []string // Java class names of the failure and its causes, without their packages
}

func (e *ServerError) Error() string { return "Hive: " + e.Message }

// ErrorCode returns Code, for callers that do not import this package.
func (e *ServerError) ErrorCode() int { return e.Code }

// Passing reports whether Hive was only busy, or cut off from its metastore or from HDFS.
func (e *ServerError) Passing() bool {
	const metastoreLost, metastoreUnreachable, lockTimeout, compileTimeout = 10280, 10281, 10307, 10308
	return slices.Contains([]int{metastoreLost, metastoreUnreachable, lockTimeout, compileTimeout}, e.Code) ||
		e.causedBy("TTransportException", "ConnectException", "SocketTimeoutException", "RejectedExecutionException",
			"StandbyException", "SafeModeException")
}

// Is makes a missing privilege and a forbidden setting match ErrSetup.
func (e *ServerError) Is(target error) bool {
	return target == ErrSetup && (e.SettingRefused() ||
		e.causedBy("HiveAccessControlException", "AccessControlException", "AuthorizationException"))
}

// SettingRefused reports whether Hive turned down a setting that came with the statement, before running it.
func (e *ServerError) SettingRefused() bool {
	return e.SQLState == "" && e.causedBy("IllegalArgumentException")
}

func (e *ServerError) causedBy(classes ...string) bool {
	return slices.ContainsFunc(e.exceptions, func(class string) bool { return slices.Contains(classes, class) })
}

// exceptionLine finds the class and message of each exception, in a Java stack trace or in a status's details.
var exceptionLine = regexp.MustCompile(`(?m)^(?:\*|Caused by: )?(?:\w+\.)+(\w+(?:Exception|Error)): ?(.*?)(?::\d+:-?\d+)?$`)

const maxMessage = 1000

// newServerError condenses Hive's report to its first message and, where that adds something, its root cause.
func newServerError(code int32, state, message string, details []string) *ServerError {
	e := &ServerError{Code: int(code), SQLState: state}
	summary, _, _ := strings.Cut(message, "\n\tat ")
	var cause string
	for _, match := range exceptionLine.FindAllStringSubmatch(message+"\n"+strings.Join(details, "\n"), -1) {
		e.exceptions = append(e.exceptions, match[1])
		cause = match[2]
	}
	for _, noise := range []string{
		"org.apache.hive.service.cli.HiveSQLException: ", "Error while compiling statement: ",
		"Error while processing statement: ", "FAILED: ",
	} {
		summary = strings.TrimPrefix(summary, noise)
	}
	if cause != "null" && !strings.Contains(message[:min(len(message), strings.Index(message+"\n\tat ", "\n\tat "))], cause) {
		summary = oneLine(summary) + ": " + cause
	}
	e.Message = oneLine(summary)
	return e
}

func oneLine(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxMessage {
		text = strings.ToValidUTF8(text[:maxMessage], "") + "..."
	}
	return text
}

type response interface{ GetStatus() *hiveserver.TStatus }

// checked turns the status inside a call's response into an error.
func checked[R response](resp R, err error) (R, error) {
	if err != nil {
		return resp, err
	}
	switch status := resp.GetStatus(); status.GetStatusCode() {
	case hiveserver.TStatusCode_ERROR_STATUS, hiveserver.TStatusCode_INVALID_HANDLE_STATUS:
		return resp, newServerError(status.GetErrorCode(), status.GetSqlState(), status.GetErrorMessage(), status.InfoMessages)
	}
	return resp, nil
}
