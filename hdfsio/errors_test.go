package hdfsio

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

type fakeException struct{ method, class string }

func (e fakeException) Error() string     { return e.class }
func (e fakeException) Desc() string      { return "ERROR_APPLICATION" }
func (e fakeException) Method() string    { return e.method }
func (e fakeException) Exception() string { return e.class }
func (e fakeException) Message() string {
	return "java.io.IOException: what\nhappened\n\tat org.apache.hadoop.Server.run(Server.java:1)\n"
}

func TestExceptionsPassByTheirClass(t *testing.T) {
	for remote, passing := range map[fakeException]bool{
		{"mkdirs", "org.apache.hadoop.hdfs.server.namenode.SafeModeException"}:           true,
		{"mkdirs", "org.apache.hadoop.ipc.RetriableException"}:                           true,
		{"addBlock", "org.apache.hadoop.hdfs.server.namenode.NotReplicatedYetException"}: true,
		{"addBlock", "java.io.IOException"}:                                              true,
		{"addBlock", "org.apache.hadoop.hdfs.protocol.DSQuotaExceededException"}:         false,
		{"rename2", "java.io.IOException"}:                                               false,
	} {
		err := explainException(remote)
		require.EqualError(t, err, "what happened")
		require.Equal(t, passing, errors.As(err, new(*UnavailableError)), remote)
	}
}
