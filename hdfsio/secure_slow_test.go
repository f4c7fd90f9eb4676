//go:build stack && slow

package hdfsio_test

import (
	"context"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	krb "github.com/jcmturner/gokrb5/v8/client"
	"github.com/stretchr/testify/require"

	"ch2hive/hdfsio"
	"ch2hive/hdfsio/kerberos"
)

const (
	securePort = "22100"
	// archiveURI is for Hadoop's own commands, which know a nameservice by name only if it has a standby.
	archiveURI = "hdfs://localhost:22108"
)

// secureCluster is a running scripts/servers/secure-hdfs.
type secureCluster struct{ dir string }

// TestSecureCluster shares one cluster, whose six JVMs are slow to start. The parts run in this order.
func TestSecureCluster(t *testing.T) {
	c := secureCluster{t.TempDir()}
	t.Cleanup(func() { c.run(t, "down") })
	c.run(t, "up", securePort)

	t.Run("keytab", c.testKeytab)
	t.Run("ticket cache", c.testTicketCache)
	t.Run("login mistakes", c.testLoginMistakes)
	t.Run("nameservices", c.testNameservices)
	t.Run("permissions", c.testPermissions)
	t.Run("erasure coding", c.testErasureCoding)
	t.Run("quota", c.testQuota)
	t.Run("safe mode", c.testSafeMode)
	t.Run("frozen DataNode", c.testFrozenDataNode)
	t.Run("dead DataNode", c.testDeadDataNode)
	t.Run("failover in a write", c.testFailoverInWrite)
	t.Run("failover in a swap", c.testFailoverInSwap)
}

func script(t *testing.T, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("../scripts/servers/"+name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	return strings.TrimSpace(string(out))
}

func (c secureCluster) run(t *testing.T, args ...string) string {
	t.Helper()
	return script(t, "secure-hdfs", append([]string{c.dir}, args...)...)
}

func (c secureCluster) kdc(t *testing.T, args ...string) string {
	t.Helper()
	return script(t, "kdc", append([]string{filepath.Join(c.dir, "kdc")}, args...)...)
}

// env is the environment of a user who has a keytab. Properties override the cluster's configuration.
func (c secureCluster) env(t *testing.T, user string, properties ...string) environment {
	return environment{
		"HADOOP_CONF_DIR": overlay(t, filepath.Join(c.dir, "conf"), properties...),
		"KRB5_CONFIG":     filepath.Join(c.dir, "kdc", "krb5.conf"),
		"CH2HIVE_KEYTAB":  c.kdc(t, "keytab", user),
	}
}

// etl returns the nameservice prod as the user etl sees it, and an empty directory on it.
func (c secureCluster) etl(t *testing.T, properties ...string) (hdfsio.FS, string) {
	fsys := connect(t, c.env(t, "etl", properties...), "prod")
	dir := "/etl/" + filepath.Base(t.Name())
	require.NoError(t, fsys.Mkdir(t.Context(), dir))
	return fsys, dir
}

// statAnew makes a call on a new connection, which needs a valid ticket.
func statAnew(ctx context.Context, env environment, login func() (*krb.Client, error)) error {
	clusters, err := hdfsio.NewClusters(env.get, login)
	if err != nil {
		return err
	}
	defer clusters.Close()
	fsys, err := clusters.FS("prod")
	if err == nil {
		_, err = fsys.Stat(ctx, "/")
	}
	return err
}

// briefLife is how long the tickets of the user "brief" last.
const briefLife = 10 * time.Second

func (c secureCluster) testKeytab(t *testing.T) {
	c.kdc(t, "keytab", "brief", briefLife.String())
	env := c.env(t, "brief")
	login := kerberos.NewLogin(env.get)
	require.NoError(t, statAnew(t.Context(), env, login))
	first := serviceTicket(t, login)

	// Many small blocks, each of which the NameNode hears of late.
	fsys, dir := c.etl(t)
	data := noise(6<<20 + 1)
	require.NoError(t, put(t.Context(), fsys, dir+"/f", data))
	requireContent(t, fsys, dir+"/f", data)

	time.Sleep(briefLife)
	require.NoError(t, statAnew(t.Context(), env, login))
	require.NotEqual(t, first, serviceTicket(t, login))
}

func serviceTicket(t *testing.T, login func() (*krb.Client, error)) []byte {
	client, err := login()
	require.NoError(t, err)
	ticket, _, err := client.GetServiceTicket("hdfs/localhost")
	require.NoError(t, err)
	return ticket.EncPart.Cipher
}

func (c secureCluster) testTicketCache(t *testing.T) {
	env, cache := c.env(t, "etl"), filepath.Join(t.TempDir(), "cache")
	env["CH2HIVE_KEYTAB"], env["KRB5CCNAME"] = "", "FILE:"+cache
	login := kerberos.NewLogin(env.get)

	c.kdc(t, "kinit", "etl", cache, "-l", briefLife.String())
	require.NoError(t, statAnew(t.Context(), env, login))

	time.Sleep(briefLife)
	requireMistake(t, statAnew(t.Context(), env, login), "the ticket of etl@CH2HIVE.TEST in "+cache+" expired at")

	c.kdc(t, "kinit", "etl", cache)
	require.NoError(t, statAnew(t.Context(), env, login))
	fsys := connect(t, env, "prod")
	require.NoError(t, put(t.Context(), fsys, "/etl/by-cache", []byte("rows")))
	requireContent(t, fsys, "/etl/by-cache", []byte("rows"))
}

func (c secureCluster) testLoginMistakes(t *testing.T) {
	for property, want := range map[string]string{
		"hadoop.security.authentication=simple":            "SIMPLE authentication is not enabled",
		"dfs.namenode.kerberos.principal=nn/_HOST@ANY":     "KDC_ERR_S_PRINCIPAL_UNKNOWN",
		"dfs.namenode.kerberos.principal=HTTP/_HOST@OTHER": "cannot log in to the NameNode",
	} {
		_, err := connect(t, c.env(t, "etl", property), "prod").Stat(t.Context(), "/")
		requireMistake(t, err, want)
	}

	err := connect(t, c.env(t, "guest"), "prod").Mkdir(t.Context(), "/etl/intruder")
	require.ErrorIs(t, err, fs.ErrPermission)
	require.EqualError(t, err, "mkdir /etl/intruder: Permission denied: user=guest")

	err = put(t.Context(), connect(t, c.env(t, "etl", "dfs.data.transfer.protection= "), "prod"), "/etl/bare", []byte("rows"))
	require.ErrorContains(t, err, "dfs.data.transfer.protection")
}

func (c secureCluster) testNameservices(t *testing.T) {
	env := c.env(t, "etl")
	prod, archive := connect(t, env, ""), connect(t, env, "archive")
	require.NoError(t, put(t.Context(), archive, "/etl/same-name", []byte("archive")))
	require.NoError(t, put(t.Context(), prod, "/etl/same-name", []byte("prod")))
	require.Equal(t, "archiveprod", c.run(t, "dfs", "-cat", archiveURI+"/etl/same-name", "hdfs://prod/etl/same-name"))
}

// testPermissions takes Hadoop's own client, which Hive writes with, as the judge.
func (c secureCluster) testPermissions(t *testing.T) {
	fsys, dir := c.etl(t)
	parents := []string{dir + "/plain", dir + "/acl"}
	for _, parent := range parents {
		require.NoError(t, fsys.Mkdir(t.Context(), parent))
	}
	c.run(t, "dfs", "-setfacl", "-m", "default:user:guest:rwx,default:group:analysts:r-x,default:other::r-x", parents[1])
	c.run(t, "dfs", "-mkdir", parents[0]+"/java", parents[1]+"/java")
	c.run(t, "dfs", "-touchz", parents[0]+"/java/f", parents[1]+"/java/f")
	for _, parent := range parents {
		require.NoError(t, fsys.Mkdir(t.Context(), parent+"/ours"))
		require.NoError(t, put(t.Context(), fsys, parent+"/ours/f", nil))
	}

	theirs := c.run(t, "dfs", "-getfacl", "-R", dir+"/*/java")
	ours := c.run(t, "dfs", "-getfacl", "-R", dir+"/*/ours")
	require.Equal(t, strings.NewReplacer("/java", "/ours", "owner: hdfs", "owner: etl").Replace(theirs), ours)
	require.Contains(t, ours, "user::rw-\ngroup::r--\nother::---", "the umask, 027")
	require.Contains(t, ours, "mask::rw-\nother::r--", "the default ACL, in place of the umask")
}

func (c secureCluster) testErasureCoding(t *testing.T) {
	fsys, dir := c.etl(t)
	require.NoError(t, fsys.Mkdir(t.Context(), dir+"/striped"))
	require.NoError(t, fsys.Mkdir(t.Context(), dir+"/whole"))
	c.run(t, "ec", "-setPolicy", "-path", dir)
	c.run(t, "ec", "-setPolicy", "-replicate", "-path", dir+"/whole")
	c.run(t, "dfs", "-touchz", dir+"/striped/theirs")

	entries, err := fsys.List(t.Context(), dir)
	require.NoError(t, err)
	require.Equal(t, []bool{true, false}, []bool{entries[0].ErasureCoded, entries[1].ErasureCoded})
	require.ErrorIs(t, put(t.Context(), fsys, dir+"/striped/f", nil), hdfsio.ErrErasureCoded)
	_, err = fsys.Open(t.Context(), dir+"/striped/theirs")
	require.ErrorIs(t, err, hdfsio.ErrErasureCoded)
	require.NoError(t, put(t.Context(), fsys, dir+"/whole/f", []byte("rows")))
}

func (c secureCluster) testQuota(t *testing.T) {
	fsys, dir := c.etl(t)
	c.run(t, "dfsadmin", "-setSpaceQuota", "4m", dir)
	err := put(t.Context(), fsys, dir+"/f", noise(3<<20))
	require.Regexp(t, `^write /etl/quota/f: The DiskSpace quota of /etl/quota is exceeded: quota = 4194304 B [^\n]*MB$`, err)
	require.NotErrorAs(t, err, new(*hdfsio.UnavailableError))
}

func (c secureCluster) testSafeMode(t *testing.T) {
	c.run(t, "dfsadmin", "-fs", archiveURI, "-safemode", "enter")
	err := connect(t, c.env(t, "etl"), "archive").Mkdir(t.Context(), "/etl/later")
	requireUnavailable(t, err)
	require.ErrorContains(t, err, "safe mode")
}
