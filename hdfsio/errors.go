package hdfsio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"syscall"

	"github.com/colinmarc/hdfs/v2"
)

// ConfigError is a mistake in the Hadoop configuration, the login or a location. A retry does not help.
type ConfigError struct{ Err error }

func (e *ConfigError) Error() string { return e.Err.Error() }
func (e *ConfigError) Unwrap() error { return e.Err }

func configErrorf(format string, args ...any) error {
	return &ConfigError{fmt.Errorf(format, args...)}
}

// ErrErasureCoded refuses a striped file, which the library would take for a replicated one and garble.
var ErrErasureCoded = errors.New("erasure coding is not supported: " +
	"give the directory replicated storage with `hdfs ec -setPolicy -replicate -path DIR`")

// passingExceptions are the NameNode's ways to say "not now".
var passingExceptions = map[string]bool{
	"StandbyException":               true,
	"ObserverRetryOnActiveException": true,
	"RetriableException":             true,
	"SafeModeException":              true,
	"NotReplicatedYetException":      true,
	"LeaseExpiredException":          true,
	"RecoveryInProgressException":    true,
}

// exception is a Java exception as the library reports it.
type exception interface {
	error
	hdfs.Error
}

// serverError is a NameNode's exception on one line.
type serverError struct {
	message string
	kind    error // one of io/fs's errors, or nil
}

func (e *serverError) Error() string { return e.message }
func (e *serverError) Unwrap() error { return e.kind }

// explain turns an error of the library into one of FS.
func (s *session) explain(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	reply := s.link.LastReply()
	var remote exception
	switch {
	case errors.Is(err, ErrErasureCoded), errors.As(err, new(*serverError)):
		return err
	case reply.Unauthorized:
		return configErrorf("the NameNode refused the login of %s: %s: check HADOOP_CONF_DIR and the Kerberos login",
			s.user, oneLine(reply.Message))
	case errors.As(err, &remote):
		return explainException(remote)
	case err == fs.ErrPermission:
		return s.denied(reply.Message)
	case err == syscall.ENOTEMPTY, err == fs.ErrExist, err == fs.ErrNotExist, err == fs.ErrInvalid:
		return err
	case hdfs.IsErrWritePipelineFailed(err):
		return &UnavailableError{fmt.Errorf("%w%s", err, s.pipelineAdvice)}
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF): // must not pass for the end of a file
		return &UnavailableError{errors.New("the server closed the connection")}
	case reply.Message != "":
		// The library has tried every NameNode, and reports the last one's exception only by its class.
		return &UnavailableError{errors.New(oneLine(reply.Message))}
	default:
		return &UnavailableError{err}
	}
}

func (s *session) denied(message string) error {
	if message == "" {
		message = "Permission denied: user=" + s.user
	}
	return &serverError{oneLine(message), fs.ErrPermission}
}

func explainException(remote exception) error {
	err := &serverError{message: oneLine(remote.Message())}
	switch class := exceptionClass(remote); {
	case passingExceptions[class], isNoRoom(remote):
		return &UnavailableError{err}
	case class == "IOException" && remote.Method() == "rename2" && isInTheWay(err.message):
		err.kind = fs.ErrExist
	case class == "FileNotFoundException", class == "ParentNotDirectoryException":
		err.kind = fs.ErrNotExist
	case class == "AccessControlException":
		err.kind = fs.ErrPermission
	}
	return err
}

// noNameNodes starts the library's error, which has no type, for a call that no NameNode would take.
const noNameNodes = "no available namenodes: "

// isNoRoom reports whether the NameNode found no DataNode for a new block.
func isNoRoom(err error) bool {
	var remote exception
	return errors.As(err, &remote) && remote.Method() == "addBlock" && exceptionClass(err) == "IOException"
}

// isInTheWay recognises the two refusals of a rename that have no exception class of their own.
// Looking at the destination afterwards would race with whoever owns it.
func isInTheWay(message string) bool {
	return strings.HasPrefix(message, "rename destination directory is not empty") ||
		strings.HasSuffix(message, "must both be directories")
}

// exceptionClass returns the name of a Java exception without its package, or "" for other errors.
func exceptionClass(err error) string {
	var remote exception
	if !errors.As(err, &remote) {
		return ""
	}
	name := remote.Exception()
	return name[strings.LastIndexByte(name, '.')+1:]
}

var javaClass = regexp.MustCompile(`(\w+\.)+\w+Exception: `)

// oneLine drops Java's class names and stack trace, and joins what is left.
func oneLine(message string) string {
	message, _, _ = strings.Cut(javaClass.ReplaceAllString(message, ""), "\n\tat ")
	return strings.Join(strings.Fields(message), " ")
}
