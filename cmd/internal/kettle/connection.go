package kettle

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

type connection struct {
	Name       string `xml:"name"`
	Type       string `xml:"type"`
	Server     string `xml:"server"`
	Port       string `xml:"port"`
	Database   string `xml:"database"`
	Username   string `xml:"username"`
	Password   string `xml:"password"`
	Attributes []struct {
		Code  string `xml:"code"`
		Value string `xml:"attribute"`
	} `xml:"attributes>attribute"`
}

// server is what the query's connection tells about the query.
type server struct {
	database string
	// timeMask is how Kettle writes the server's DateTime unless told otherwise.
	timeMask string
}

var (
	jdbcURL  = regexp.MustCompile(`(?is)^jdbc:(?:clickhouse|ch):(?:(https?):)?//(?:([^/?]*)@)?([\w.,:\[\]${}%-]+)(?:/([\w${}%.-]*))?(?:\?(.*))?$`)
	hostList = regexp.MustCompile(`^(?:(?:[\w.-]|\[[\w:]+\]|` + variable.String() + `)+(?::(?:\d+|` + variable.String() + `))?(?:,|$))+$`)
)

func (c connection) attribute(code string) string {
	for _, a := range c.Attributes {
		if a.Code == code {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// connect sets the job's ClickHouse URL.
func (tr *translator) connect(name string) (server, error) {
	s := server{database: "default", timeMask: dateMask}
	i := slices.IndexFunc(tr.Connections, func(c connection) bool { return c.Name == name })
	if i < 0 {
		tr.notef("The connection %q is not in the file. Set clickhouse, and check the source's database.", name)
		return s, nil
	}
	c := tr.Connections[i]
	if flag(c.attribute("SUPPORTS_TIMESTAMP_DATA_TYPE")).yes() {
		s.timeMask = timestampMask
	}
	address := c.attribute("CUSTOM_URL")
	if strings.EqualFold(c.Type, "clickhouse") {
		address = fmt.Sprintf("jdbc:clickhouse://%s:%s/%s", c.Server, cmp.Or(c.Port, "8123"), c.Database)
	} else if c.Type != "GENERIC" {
		return s, fmt.Errorf("its connection %q is to %s, not to ClickHouse", name, oneLine(c.Type))
	}
	if address != "" && variable.FindString(address) == address {
		tr.notef("The URL of the connection %q is a variable. Set clickhouse, and check the source's database.", name)
		return s, nil
	}
	match := jdbcURL.FindStringSubmatch(address)
	if match == nil || !hostList.MatchString(match[3]) {
		return s, fmt.Errorf("the URL of its connection %q is not of the form jdbc:clickhouse://HOST:PORT/DATABASE", name)
	}
	options, _ := url.ParseQuery(match[5])
	s.database = tr.carryVariables(cmp.Or(match[4], options.Get("database"), s.database))
	hosts := tr.carryVariables(match[3])
	tr.job.clickHouse = c.scheme(match[1], options) + "://" + tr.login(c, match[2], options, hosts) + hosts + "/" + s.database
	for option := range options {
		if !slices.Contains([]string{"user", "password", "database", "ssl"}, option) {
			tr.notef("The connection's JDBC options are not carried over. Put those that change results under settings.")
		}
	}
	if c.attribute("SQL_CONNECT") != "" {
		tr.notef("The connection runs SQL when it opens, which is not carried over. Put any SET under settings.")
	}
	return s, nil
}

func (c connection) scheme(given string, options url.Values) string {
	switch {
	case strings.Contains(c.attribute("CUSTOM_DRIVER_CLASS"), "housepower"):
		return "clickhouse" // This driver speaks the native protocol.
	case options.Get("ssl") == "true":
		return "https"
	}
	return cmp.Or(strings.ToLower(given), "http")
}

// login returns "user:${PASSWORD}@", or as much of it as the connection needs.
func (tr *translator) login(c connection, inURL string, options url.Values, hosts string) string {
	user, password, _ := strings.Cut(inURL, ":")
	user = cmp.Or(c.Username, options.Get("user"), user, "default")
	if variable.FindString(user) == user {
		user = tr.carryVariables(user)
	} else {
		user = strings.ReplaceAll(url.QueryEscape(user), "+", "%20")
	}
	password = cmp.Or(strings.TrimSpace(strings.TrimPrefix(c.Password, "Encrypted")), options.Get("password"), password)
	switch {
	case password == "":
		return user + "@"
	case variable.FindString(password) == password:
		name, _ := tr.lookUp(password)
		return user + ":" + tr.requireVariable(name) + "@"
	}
	name := tr.importer.passwordVariable(user + "@" + hosts)
	tr.notef("Set the environment variable %s to the password of the connection %q.", name, c.Name)
	return user + ":${" + name + "}@"
}
