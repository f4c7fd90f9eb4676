package hs2

import (
	"regexp"
	"slices"
	"strings"

	"github.com/beltran/gohive/hiveserver"
)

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

// Is makes a missing privilege match ErrSetup.
func (e *ServerError) Is(target error) bool {
	return target == ErrSetup && e.causedBy("HiveAccessControlException", "AccessControlException", "AuthorizationException")
}

func (e *ServerError) causedBy(classes ...string) bool {
	return slices.ContainsFunc(e.exceptions, func(class string) bool { return slices.Contains(classes, class) })
}

var (
	// Hive gives most failures the same code. It names their classes in the details, or else only in the message.
	exceptionClass = regexp.MustCompile(`\b[A-Z]\w*Exception\b`)
	// causeLine finds a cause's message in a Java stack trace, or in a status's details.
	causeLine = regexp.MustCompile(`(?m)^(?:\*|Caused by: )[\w.$]+: ?(.+?)(?::\d+:-?\d+)?$`)
	preamble  = regexp.MustCompile(`^(?:[\w.]+HiveSQLException: |Error while \w+ statement: |FAILED: )+`)
)

const maxMessage = 1000

// newServerError condenses Hive's report to its first message and, where that adds something, its root cause.
func newServerError(code int32, state, message string, details []string) *ServerError {
	report := message + "\n" + strings.Join(details, "\n")
	summary, _, _ := strings.Cut(message, "\n\tat ")
	if causes := causeLine.FindAllStringSubmatch(report, -1); causes != nil {
		if root := causes[len(causes)-1][1]; root != "null" && !strings.Contains(summary, root) {
			summary = oneLine(summary) + ": " + root
		}
	}
	return &ServerError{
		Code: int(code), SQLState: state, Message: oneLine(preamble.ReplaceAllString(summary, "")),
		exceptions: exceptionClass.FindAllString(report, -1),
	}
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
