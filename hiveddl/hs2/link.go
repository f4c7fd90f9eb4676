package hs2

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
)

// link is one connection to a HiveServer2. It gives every call a deadline, and is broken for good once a call fails.
type link struct {
	address string
	client  thrift.TClient
	hangUp  func() // releases a blocked call; safe to repeat
	timeout time.Duration
	broken  bool
}

func newLink(s server, transport thrift.TTransport, hangUp func()) *link {
	protocol := thrift.NewTBinaryProtocolConf(transport, &thrift.TConfiguration{
		MaxMessageSize:    maxMessageSize,
		TBinaryStrictRead: new(true),
	})
	return &link{address: s.address, client: thrift.NewTStandardClient(protocol, protocol), hangUp: hangUp, timeout: s.config.CallTimeout}
}

// Call implements thrift.TClient.
func (l *link) Call(ctx context.Context, method string, args, result thrift.TStruct) (meta thrift.ResponseMeta, err error) {
	err = within(ctx, l.timeout, l.hangUp, func(ctx context.Context) error {
		meta, err = l.client.Call(ctx, method, args, result)
		if notThrift(err) {
			return setupErrorf("the answer is not Thrift: %s", checkTransport)
		}
		return err
	})
	if err != nil {
		l.broken = true
		err = fmt.Errorf("HiveServer2 %s: %s: %w", l.address, method, err)
	}
	return meta, err
}

func notThrift(err error) bool {
	// Transport errors satisfy this interface too, and have their own meaning for the same number.
	failure, ok := errors.AsType[thrift.TProtocolException](err)
	return ok && failure.TExceptionType() == thrift.TExceptionTypeProtocol && failure.TypeId() == thrift.BAD_VERSION
}

// within runs an exchange with a server, and calls hangUp to end it when ctx or the timeout does.
// Its failure is a passing one, unless the caller gave up or the set-up is at fault.
func within(ctx context.Context, timeout time.Duration, hangUp func(), exchange func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stop := context.AfterFunc(limited, hangUp)
	err := exchange(limited)
	if stop() && (err == nil || errors.Is(err, ErrSetup)) {
		return err
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case limited.Err() != nil:
		return linkError{fmt.Errorf("no answer in %v", timeout)}
	}
	return linkError{err}
}
