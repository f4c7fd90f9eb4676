package hs2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"path"
	"strings"

	"github.com/go-zookeeper/zk"
)

// discover asks ZooKeeper for the servers that are up, and shuffles them to spread the load.
func (c *Config) discover(ctx context.Context) ([]server, error) {
	servers, err := firstThatAnswers(c.URL.hosts, func(host string) ([]server, error) {
		servers, err := c.askZooKeeper(ctx, host)
		if err != nil {
			return nil, fmt.Errorf("ZooKeeper %s: %w", host, err)
		}
		return servers, nil
	})
	rand.Shuffle(len(servers), func(i, j int) { servers[i], servers[j] = servers[j], servers[i] })
	return servers, err
}

// askZooKeeper takes one host, because the library gives up on a whole list if one name does not resolve.
func (c *Config) askZooKeeper(ctx context.Context, host string) (servers []server, err error) {
	conn, _, err := zk.Connect([]string{host}, c.ConnectTimeout,
		zk.WithLogger(log.New(io.Discard, "", 0)), zk.WithMaxBufferSize(maxNegotiation))
	if err != nil {
		return nil, linkError{err}
	}
	defer conn.Close()
	err = within(ctx, c.ConnectTimeout, conn.Close, func(context.Context) (err error) {
		servers, err = c.readNamespace(conn, path.Join("/", cmp.Or(c.URL.options[optNamespace], "hiveserver2")))
		return err
	})
	return servers, err
}

func (c *Config) readNamespace(conn *zk.Conn, namespace string) ([]server, error) {
	nodes, _, err := conn.Children(namespace)
	if errors.Is(err, zk.ErrNoNode) || errors.Is(err, zk.ErrNoAuth) {
		return nil, setupErrorf("%s: %w: check the URL's zooKeeperNamespace", namespace, err)
	} else if err != nil {
		return nil, err
	}
	var servers []server
	for _, node := range nodes {
		address := publishedValues(node)["serverUri"]
		if !hostPattern.MatchString(address) {
			continue
		}
		data, _, err := conn.Get(namespace + "/" + node)
		if errors.Is(err, zk.ErrNoNode) {
			continue // it has just stopped
		} else if err != nil {
			return nil, err
		}
		options := publishedOptions(string(data))
		maps.Copy(options, c.URL.options)
		if err := options.check(); err != nil {
			return nil, setupErrorf("with the settings of %s, the Hive URL %w", address, err)
		}
		servers = append(servers, server{address, options, c})
	}
	if len(servers) == 0 {
		return nil, fmt.Errorf("no HiveServer2 is registered in %s", namespace)
	}
	return servers, nil
}

// publishedOptions turns the settings that a server publishes into the URL options that would reach it.
func publishedOptions(data string) options {
	values := publishedValues(data)
	o := options{
		optTransport: strings.ToLower(values["hive.server2.transport.mode"]),
		optSSL:       strings.ToLower(values["hive.server2.use.SSL"]),
		optHTTPPath:  values["hive.server2.thrift.http.path"],
	}
	switch strings.ToLower(values["hive.server2.authentication"]) {
	case "nosasl":
		o[optAuth] = "nosasl"
	case "kerberos":
		o[optPrincipal] = values["hive.server2.authentication.kerberos.principal"]
	}
	return o
}

func publishedValues(list string) map[string]string {
	values := map[string]string{}
	for item := range strings.SplitSeq(list, ";") {
		key, value, _ := strings.Cut(item, "=")
		values[key] = value
	}
	return values
}
