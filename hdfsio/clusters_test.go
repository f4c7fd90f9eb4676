package hdfsio_test

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/hdfsio"
)

var federation = []string{
	"fs.defaultFS=hdfs://prod", "dfs.nameservices=prod, archive, broken", "dfs.ha.namenodes.prod=a, b", "domain=example",
	"dfs.namenode.rpc-address.prod.a=NN1.${domain}:9000", "dfs.namenode.rpc-address.prod.b= nn2.${domain} ",
	"dfs.namenode.rpc-address.archive=old.example:8020",
}

// failDials makes every connection fail with err, and collects the addresses asked for.
func failDials(fsys hdfsio.FS, err error) *[]string {
	var addresses []string
	hdfsio.SetDial(fsys, func(_ context.Context, _, address string) (net.Conn, error) {
		addresses = append(addresses, address)
		return nil, err
	})
	return &addresses
}

func TestTheLocationChoosesTheNameNodes(t *testing.T) {
	env := environment{"HADOOP_CONF_DIR": overlay(t, "", federation...)}
	prod := []string{"nn1.example:9000", "nn2.example:8020"}
	for authority, want := range map[string][]string{
		"": prod, "prod": prod, "prod:8020": prod,
		"archive": {"old.example:8020"}, "other.example": {"other.example:8020"}, "[::1]:9000": {"[::1]:9000"},
	} {
		fsys := connect(t, env, authority)
		dialled := failDials(fsys, errors.New("connection refused"))
		_, err := fsys.Stat(t.Context(), "/")
		requireUnavailable(t, err)
		require.Equal(t, want, *dialled, authority)
	}
}

func TestTheSameNameNodesAreOneFileSystem(t *testing.T) {
	clusters, err := hdfsio.NewClusters(environment{"HADOOP_CONF_DIR": overlay(t, "", federation...)}.get, nil)
	require.NoError(t, err)
	open := func(authority string) hdfsio.FS {
		fsys, err := clusters.FS(authority)
		require.NoError(t, err)
		return fsys
	}
	require.Same(t, open("archive"), open("OLD.example"))
	require.NotSame(t, open("archive"), open("prod"))

	_, err = clusters.FS("broken")
	requireMistake(t, err, "nameservice broken has no dfs.namenode.rpc-address.broken")
	_, err = clusters.FS("nn:port")
	requireMistake(t, err, `"nn:port" is not a NameNode's address`)

	clusters.Close()
	clusters.Close()
	require.ErrorIs(t, open("prod").Mkdir(t.Context(), "/a"), fs.ErrClosed)
}

func TestAnUnknownNameserviceIsAMistake(t *testing.T) {
	fsys := connect(t, environment{}, "prod")
	failDials(fsys, &net.DNSError{Name: "prod", IsNotFound: true})
	_, err := fsys.Stat(t.Context(), "/")
	requireMistake(t, err, "prod is neither a known host nor a nameservice")
}

func TestConfigurationMistakes(t *testing.T) {
	for want, dir := range map[string]string{
		"no core-site.xml or hdfs-site.xml":  t.TempDir(),
		`fs.permissions.umask-mode is "099"`: overlay(t, "", "fs.permissions.umask-mode=099"),
		`dfs.blocksize is "m"`:               overlay(t, "", "dfs.blocksize=m", "dfs.replication=0"),
		"no dfs.namenode.kerberos.principal": overlay(t, "", "hadoop.security.authentication= Kerberos "),
		"core-site.xml: XML syntax error":    overlay(t, "", "a=<"),
	} {
		_, err := hdfsio.NewClusters(environment{"HADOOP_CONF_DIR": dir}.get, nil)
		requireMistake(t, err, want)
	}
}
