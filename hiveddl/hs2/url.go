package hs2

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

var (
	hostPattern = regexp.MustCompile(`^(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?$`)
	// passwordCutShort finds user:12?a=b@host, which would else pass for a host, a port and a setting.
	passwordCutShort = regexp.MustCompile(`^[^@/;?#]*:[^@/;?#]*[?#][^/]*@`)
	databasePattern  = regexp.MustCompile(`^\w*$`)
)

// URL says where HiveServer2 is and how to log in. It prints without its secrets.
type URL struct {
	hosts    []string // of HiveServer2, or of ZooKeeper
	database string
	options  options
	session  map[string]string // in the form that OpenSession takes
}

// ParseURL reads hive2://user:password@host:port/database, or a URL as beeline takes it:
//
//	jdbc:hive2://host:port,host:port/database;option=value?setting=value#variable=value
//
// Its errors never repeat the text, since a mistake may have put the password anywhere in it.
func ParseURL(text string) (*URL, error) {
	u, err := parseURL(strings.TrimSpace(text))
	if err != nil {
		return nil, setupErrorf("the Hive URL %w", err)
	}
	return u, nil
}

func parseURL(text string) (*URL, error) {
	scheme, rest, _ := strings.Cut(text, "://")
	if strings.TrimPrefix(strings.ToLower(scheme), "jdbc:") != "hive2" {
		return nil, errors.New("must look like hive2://user@host:10000 or jdbc:hive2://host:10000/db")
	}
	if passwordCutShort.MatchString(rest) {
		return nil, malformed("host or password")
	}
	rest, variables, _ := strings.Cut(rest, "#")
	rest, settings, _ := strings.Cut(rest, "?")
	rest, optionText, _ := strings.Cut(rest, ";")
	authority, database, _ := strings.Cut(rest, "/")

	u := &URL{database: database, options: options{}, session: map[string]string{}}
	if !databasePattern.MatchString(database) {
		return nil, malformed("database name")
	}
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		if err := u.setLogin(authority[:at]); err != nil {
			return nil, err
		}
		authority = authority[at+1:]
	}
	if err := u.options.parse(optionText); err != nil {
		return nil, err
	}
	if err := u.setHosts(authority); err != nil {
		return nil, err
	}
	if err := u.addToSession("set:hiveconf:", settings); err != nil {
		return nil, err
	}
	if err := u.addToSession("set:hivevar:", variables); err != nil {
		return nil, err
	}
	if u.options.zooKeeper() {
		return u, nil // each server publishes the options that are left out
	}
	return u, u.options.check()
}

func malformed(part string) error {
	return fmt.Errorf("has a malformed %s; in a password, write %% / ; ? # as %%25 %%2F %%3B %%3F %%23", part)
}

func (u *URL) setLogin(login string) error {
	user, password, _ := strings.Cut(login, ":")
	for name, escaped := range map[option]string{optUser: user, optPassword: password} {
		value, err := url.PathUnescape(escaped)
		if err != nil {
			return malformed("user or password")
		}
		u.options[name] = value
	}
	return nil
}

func (u *URL) setHosts(list string) error {
	for host := range strings.SplitSeq(list, ",") {
		match := hostPattern.FindStringSubmatch(strings.TrimSpace(host))
		if match == nil {
			return malformed("host or port")
		}
		port := match[2]
		if port == "" {
			port = u.options.defaultPort()
		}
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return malformed("port")
		}
		u.hosts = append(u.hosts, net.JoinHostPort(strings.Trim(match[1], "[]"), port))
	}
	return nil
}

func (u *URL) addToSession(prefix, list string) error {
	pairs, err := splitPairs(list)
	for _, p := range pairs {
		u.session[prefix+p.key] = p.value
	}
	return err
}

type pair struct{ key, value string }

// splitPairs reads "a=1;b=2".
func splitPairs(list string) ([]pair, error) {
	var pairs []pair
	for item := range strings.SplitSeq(list, ";") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		key, escaped, found := strings.Cut(item, "=")
		value, err := url.PathUnescape(escaped)
		if !found || err != nil {
			return nil, malformed("name=value list")
		}
		pairs = append(pairs, pair{strings.TrimSpace(key), value})
	}
	return pairs, nil
}

// String gives the user, the hosts and the database. Options and settings are left out, as any may be a secret.
func (u URL) String() string {
	login := u.options[optUser]
	if u.options[optPassword] != "" {
		login += ":***"
	}
	if login != "" {
		login += "@"
	}
	return strings.TrimSuffix("hive2://"+login+strings.Join(u.hosts, ",")+"/"+u.database, "/")
}

// GoString keeps the password out of %#v too.
func (u URL) GoString() string { return u.String() }
