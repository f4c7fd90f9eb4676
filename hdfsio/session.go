package hdfsio

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/colinmarc/hdfs/v2"
	"github.com/jcmturner/gokrb5/v8/krberror"

	"ch2hive/hdfsio/internal/wire"
)

// session is a library client and its connections. It serves one call or one open file at a time,
// since the library makes one RPC at a time and fills its caches without a lock.
type session struct {
	link   *wire.Link
	client *hdfs.Client // nil until connected
	user   string
	// pipelineAdvice is added to the error of a broken pipeline, whose cause a DataNode does not tell.
	pipelineAdvice string
}

func (s *session) connect(settings settings, addresses []string) error {
	options := settings.options
	options.Addresses = addresses
	options.NamenodeDialFunc, options.DatanodeDialFunc = s.link.DialNameNode, s.link.DialDataNode
	s.link.SetUnmasked(fileMode, dirMode)
	s.user = options.User

	var err error
	if settings.login != nil {
		if options.KerberosClient, err = settings.login(); err != nil {
			return explainLogin(err)
		}
		s.user = options.KerberosClient.Credentials.UserName()
		if options.DataTransferProtection == "" {
			s.pipelineAdvice = ": if every write fails, set dfs.data.transfer.protection as the DataNodes have it"
		}
	}
	if s.client, err = hdfs.NewClient(options); err != nil {
		return s.explainConnect(err, addresses)
	}
	return nil
}

func explainLogin(err error) error {
	var passing interface{ Passing() bool }
	if errors.As(err, &passing) && passing.Passing() {
		return &UnavailableError{err}
	}
	return &ConfigError{err}
}

func (s *session) explainConnect(err error, addresses []string) error {
	netErr := s.link.NetError()
	var dns *net.DNSError
	switch {
	case errors.As(netErr, &dns) && dns.IsNotFound && len(addresses) == 1:
		return configErrorf("%s is neither a known host nor a nameservice: "+
			"set HADOOP_CONF_DIR to the cluster's client configuration", dns.Name)
	case netErr != nil:
		return &UnavailableError{fmt.Errorf("no NameNode answers at %s: %w", strings.Join(addresses, ", "), netErr)}
	case strings.Contains(err.Error(), krberror.NetworkingError): // the library flattens Kerberos's error code to text
		return &UnavailableError{fmt.Errorf("no Kerberos KDC answers: %w", err)}
	}
	reason := strings.TrimPrefix(err.Error(), noNameNodes)
	if message := s.link.LastReply().Message; message != "" {
		reason = message
	}
	return configErrorf("%s cannot log in to the NameNode at %s: %s: check dfs.namenode.kerberos.principal and the clocks",
		s.user, strings.Join(addresses, ", "), oneLine(reason))
}

// failure explains the error of a call, which the end of ctx may have caused by cutting the link.
func (s *session) failure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.explain(err)
}

// close must be called at most once.
func (s *session) close() {
	s.link.Cut()
	if s.client != nil {
		_ = s.client.Close() // it can only report the connection that was just cut
	}
}
