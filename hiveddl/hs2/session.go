package hs2

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/beltran/gohive/hiveserver"
)

// protocolVersion is the last one in which a server always sends plain columns, whatever its settings.
const protocolVersion = hiveserver.TProtocolVersion_HIVE_CLI_SERVICE_PROTOCOL_V8

// closeTimeout bounds tidying up, which also follows a cancelled context.
const closeTimeout = 5 * time.Second

// Session is one Hive session. It is not safe for concurrent use, and repeats nothing.
type Session struct {
	server   server
	link     *link
	client   *hiveserver.TCLIServiceClient
	handle   *hiveserver.TSessionHandle
	running  *hiveserver.TOperationHandle // not closed yet
	lastUsed time.Time
}

// connect opens a session on the first server that gives one.
func (c *Config) connect(ctx context.Context) (*Session, error) {
	servers, err := c.servers(ctx)
	if err != nil {
		return nil, err
	}
	return firstThatAnswers(servers, func(s server) (*Session, error) { return s.open(ctx) })
}

// firstThatAnswers moves on only after a passing fault: offering a wrong password to each server could lock the account.
// If none answers, its error tells of them all.
func firstThatAnswers[Host, Result any](hosts []Host, try func(Host) (Result, error)) (result Result, failures error) {
	for _, host := range hosts {
		result, err := try(host)
		if !passing(err) {
			return result, err
		}
		if failures != nil {
			err = fmt.Errorf("%w; %w", failures, err)
		}
		failures = err
	}
	return result, failures
}

func (s server) open(ctx context.Context) (*Session, error) {
	link, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	client := hiveserver.NewTCLIServiceClient(link)
	user, _ := s.login()
	resp, err := checked(client.OpenSession(ctx, &hiveserver.TOpenSessionReq{
		ClientProtocol: protocolVersion, Username: &user, Configuration: s.config.sessionSettings(),
	}))
	if err != nil {
		link.hangUp()
		if !link.broken {
			err = fmt.Errorf("HiveServer2 %s refused a session: %w", s.address, err)
			if !passing(err) {
				err = setupError{err}
			}
		}
		return nil, err
	}
	return &Session{server: s, link: link, client: client, handle: resp.SessionHandle}, nil
}

func (c *Config) sessionSettings() map[string]string {
	settings := maps.Clone(c.URL.session)
	for key, value := range c.Settings {
		settings["set:hiveconf:"+key] = value
	}
	if c.URL.database != "" {
		settings["use:database"] = c.URL.database
	}
	if user := c.URL.options[optProxyUser]; user != "" {
		settings[string(optProxyUser)] = user
	}
	return settings
}

// explain turns a failure into a passing one if the server no longer knows the session, as after a restart.
// Hive has no code for that, so the session is asked.
func (s *Session) explain(ctx context.Context, err error) error {
	if failure, ok := errors.AsType[*ServerError](err); !ok || failure.SQLState != "" {
		return err
	}
	probe := &hiveserver.TGetInfoReq{SessionHandle: s.handle, InfoType: hiveserver.TGetInfoType_CLI_SERVER_NAME}
	if _, lost := checked(s.client.GetInfo(ctx, probe)); lost != nil && ctx.Err() == nil {
		s.link.broken = true
		return linkError{fmt.Errorf("HiveServer2 %s lost the session: %w", s.server.address, err)}
	}
	return err
}

// close ends the session and whatever it is running. Handles outlive connections, so a broken one is made again
// for this. Failures are dropped: the server expires what is left.
func (s *Session) close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	defer s.link.hangUp()
	client := s.client
	if s.link.broken {
		link, err := s.server.dial(ctx)
		if err != nil {
			return
		}
		defer link.hangUp()
		client = hiveserver.NewTCLIServiceClient(link)
	}
	if s.running != nil {
		_, _ = client.CancelOperation(ctx, &hiveserver.TCancelOperationReq{OperationHandle: s.running})
	}
	_, _ = client.CloseSession(ctx, &hiveserver.TCloseSessionReq{SessionHandle: s.handle})
}

// reusable reports whether the last statement left the session as it found it.
func (s *Session) reusable() bool { return !s.link.broken && s.running == nil }
