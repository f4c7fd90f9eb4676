package hdfsio

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	"ch2hive/hdfsio/internal/siteconf"
)

const defaultPort = "8020"

// nameNodes returns the addresses behind an authority, and never those of another nameservice.
func nameNodes(conf siteconf.Conf, authority string) ([]string, error) {
	if authority == "" {
		defaultFS, err := ParseLocation(cmp.Or(conf.Get("fs.defaultFS"), conf.Get("fs.default.name")))
		if err != nil || defaultFS.Authority == "" {
			return nil, configErrorf("the location names no NameNode, and neither does fs.defaultFS: set HADOOP_CONF_DIR")
		}
		authority = defaultFS.Authority
	}
	properties := addressProperties(conf, strings.TrimSuffix(authority, ":"+defaultPort))
	if properties == nil {
		address, err := hostAndPort(authority)
		return []string{address}, err
	}
	addresses := make([]string, len(properties))
	for i, property := range properties {
		value := conf.Get(property)
		if value == "" {
			return nil, configErrorf("nameservice %s has no %s: add it to hdfs-site.xml", authority, property)
		}
		var err error
		if addresses[i], err = hostAndPort(value); err != nil {
			return nil, err
		}
	}
	return addresses, nil
}

// addressProperties names the properties that hold a nameservice's addresses, or none if it is not a nameservice.
func addressProperties(conf siteconf.Conf, nameservice string) []string {
	prefix := "dfs.namenode.rpc-address." + nameservice
	var properties []string
	for _, id := range conf.List("dfs.ha.namenodes." + nameservice) {
		properties = append(properties, prefix+"."+id)
	}
	if properties == nil && slices.Contains(conf.List("dfs.nameservices"), nameservice) {
		return []string{prefix}
	}
	return properties
}

// hostAndPort adds the default port. The host is in lower case, as it is in Kerberos principals.
func hostAndPort(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port, err = net.SplitHostPort(address + ":" + defaultPort)
	}
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || host == "" || strings.Contains(host, "$") {
		return "", configErrorf("%q is not a NameNode's address: it must be host or host:port", address)
	}
	return net.JoinHostPort(strings.ToLower(host), port), nil
}
