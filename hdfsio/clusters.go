package hdfsio

import (
	"cmp"
	"errors"
	"os/user"
	"path/filepath"
	"strings"
	"sync"

	krb "github.com/jcmturner/gokrb5/v8/client"

	"ch2hive/hdfsio/internal/siteconf"
)

// Clusters hands out the file systems that a Hadoop configuration can reach. It is safe for concurrent use.
type Clusters struct {
	conf     siteconf.Conf
	settings settings

	mu   sync.Mutex
	open map[string]*cluster // by NameNode addresses
}

// NewClusters reads the Hadoop configuration and the user's name from the environment, and connects to nothing.
// login is called for each new connection, and only if the configuration asks for Kerberos.
func NewClusters(getenv func(string) string, login func() (*krb.Client, error)) (*Clusters, error) {
	conf, err := findConf(getenv)
	if err != nil {
		return nil, err
	}
	settings, err := readSettings(conf)
	if err != nil {
		return nil, err
	}
	if conf.Is("hadoop.security.authentication", "kerberos") {
		err = settings.useKerberos(conf, login)
	} else {
		settings.options.User, err = userName(getenv)
	}
	if err != nil {
		return nil, err
	}
	return &Clusters{conf: conf, settings: settings, open: map[string]*cluster{}}, nil
}

// FS returns the file system of a Location's authority, which connects on first use.
// Authorities that name the same NameNodes get the same value, so == tells whether a rename can reach.
func (c *Clusters) FS(authority string) (FS, error) {
	addresses, err := nameNodes(c.conf, authority)
	if err != nil {
		return nil, err
	}
	key := strings.Join(addresses, ",")

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[key] == nil {
		c.open[key] = &cluster{pool: pool{settings: c.settings, addresses: addresses}}
	}
	return c.open[key], nil
}

// Close disconnects from every cluster. A file that is still open keeps its connection until it is closed.
func (c *Clusters) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cluster := range c.open {
		cluster.pool.close()
	}
}

// findConf looks where Hadoop's own scripts do. Having no configuration is fine, but naming a wrong one is not.
func findConf(getenv func(string) string) (siteconf.Conf, error) {
	if dir := getenv("HADOOP_CONF_DIR"); dir != "" {
		conf, err := siteconf.Load(dir, getenv)
		if err != nil {
			return conf, configErrorf("HADOOP_CONF_DIR=%s: %w: it must name the cluster's client configuration", dir, err)
		}
		return conf, nil
	}
	dirs := []string{"/etc/hadoop/conf"}
	if home := getenv("HADOOP_HOME"); home != "" {
		dirs = append([]string{filepath.Join(home, "etc", "hadoop")}, dirs...)
	}
	for _, dir := range dirs {
		conf, err := siteconf.Load(dir, getenv)
		if err == nil {
			return conf, nil
		}
		if !errors.Is(err, siteconf.ErrNoFiles) {
			return conf, configErrorf("the Hadoop configuration: %w: repair it, or set HADOOP_CONF_DIR", err)
		}
	}
	return siteconf.Conf{}, nil
}

func userName(getenv func(string) string) (string, error) {
	var account string
	if current, err := user.Current(); err == nil {
		account = current.Username
	}
	if name := cmp.Or(strings.TrimSpace(getenv("HADOOP_USER_NAME")), account); name != "" {
		return name, nil
	}
	return "", configErrorf("this account has no name to give HDFS: set HADOOP_USER_NAME")
}
