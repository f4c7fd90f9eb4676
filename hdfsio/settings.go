package hdfsio

import (
	"errors"
	"io/fs"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	krb "github.com/jcmturner/gokrb5/v8/client"

	"ch2hive/hdfsio/internal/siteconf"
	"ch2hive/hdfsio/internal/wire"
)

// The modes of new files and directories, before the umask or a default ACL narrows them.
const (
	fileMode fs.FileMode = 0o666
	dirMode  fs.FileMode = 0o777
)

// settings is what the Hadoop configuration says about all its clusters.
type settings struct {
	options hdfs.ClientOptions
	login   func() (*krb.Client, error) // nil without Kerberos
	dial    wire.DialFunc
	idle    time.Duration
	umask   fs.FileMode
	// Zero leaves these two to the NameNode.
	replication int64
	blockSize   int64
}

func readSettings(conf siteconf.Conf) (settings, error) {
	s := settings{dial: new(net.Dialer).DialContext, idle: time.Minute, umask: 0o022}
	s.options.UseDatanodeHostname = conf.Is("dfs.client.use.datanode.hostname", "true")
	err := errors.Join(
		read(conf, "dfs.client.socket-timeout", "milliseconds, such as 60000", parseTimeout, &s.idle),
		read(conf, "fs.permissions.umask-mode", "a mask such as 022 or u=rwx,g=rx,o=", parseUmask, &s.umask),
		read(conf, "dfs.replication", "a number such as 3", parseSize, &s.replication),
		read(conf, "dfs.blocksize", "a size such as 128m", parseSize, &s.blockSize),
	)
	if err != nil {
		return s, configErrorf("the Hadoop configuration: %s", strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return s, nil
}

// read parses a property into value, which stays as it is if the property is not set.
func read[T any](conf siteconf.Conf, name, want string, parse func(string) (T, bool), value *T) error {
	text := conf.Get(name)
	if text == "" {
		return nil
	}
	var ok bool
	if *value, ok = parse(text); !ok {
		return errors.New(name + " is " + strconv.Quote(text) + ": it must be " + want)
	}
	return nil
}

func (s *settings) useKerberos(conf siteconf.Conf, login func() (*krb.Client, error)) error {
	service, _, _ := strings.Cut(conf.Get("dfs.namenode.kerberos.principal"), "@")
	if service == "" {
		return configErrorf("the Hadoop configuration asks for Kerberos but has no dfs.namenode.kerberos.principal: " +
			"add it to hdfs-site.xml")
	}
	s.login = login
	s.options.KerberosServicePrincipleName = service
	if conf.Is("dfs.encrypt.data.transfer", "true") {
		s.options.DataTransferProtection = hdfs.DataTransferProtectionPrivacy
		return nil
	}
	s.options.SkipSaslForPrivilegedDatanodePorts = true
	if levels := conf.List("dfs.data.transfer.protection"); len(levels) > 0 {
		// The library takes the least that is acceptable; authentication, integrity and privacy sort by strength.
		s.options.DataTransferProtection = strings.ToLower(slices.Min(levels))
	}
	return nil
}

// parseTimeout keeps a minute for 0, by which Hadoop means no limit.
func parseTimeout(text string) (time.Duration, bool) {
	millis, err := strconv.ParseUint(text, 10, 31)
	if millis == 0 {
		return time.Minute, err == nil
	}
	return time.Duration(millis) * time.Millisecond, err == nil
}

// parseSize reads a positive number with an optional binary prefix.
func parseSize(text string) (int64, bool) {
	text = strings.ToLower(text)
	power := strings.IndexByte("kmg", text[len(text)-1]) + 1
	if power > 0 {
		text = text[:len(text)-1]
	}
	n, err := strconv.ParseUint(text, 10, 63-10*power)
	return int64(n) << (10 * power), err == nil && n > 0
}

// parseUmask reads an octal mask, or the symbolic form, which lists what is allowed.
func parseUmask(text string) (fs.FileMode, bool) {
	if mask, err := strconv.ParseUint(text, 8, 9); err == nil {
		return fs.FileMode(mask), true
	}
	var allowed fs.FileMode
	for clause := range strings.SplitSeq(text, ",") {
		who, what, found := strings.Cut(strings.TrimSpace(clause), "=")
		classes, knownClasses := modeBits(who, map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777})
		rights, knownRights := modeBits(what, map[rune]fs.FileMode{'r': 0o444, 'w': 0o222, 'x': 0o111})
		if !found || who == "" || !knownClasses || !knownRights {
			return 0, false
		}
		allowed = allowed&^classes | classes&rights
	}
	return fs.ModePerm &^ allowed, true
}

func modeBits(letters string, meanings map[rune]fs.FileMode) (bits fs.FileMode, known bool) {
	for _, letter := range letters {
		if meanings[letter] == 0 {
			return 0, false
		}
		bits |= meanings[letter]
	}
	return bits, true
}
