package stack

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/logger"
	"github.com/nats-io/nats-server/v2/server"
)

// NATS is a NATS server in this process.
type NATS struct{ server *server.Server }

// StartNATS returns once JetStream answers.
func (s *Stack) StartNATS(ctx context.Context) (*NATS, error) {
	options, err := server.ProcessConfigFile(s.Path("credentials", "nats", "accounts.conf"))
	if err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	options.Host, options.Port, options.NoSigs = "127.0.0.1", s.PortBase+int(PortNATS), true
	options.JetStream, options.StoreDir = true, s.Path("data", "nats")
	// The streams' own limits bound the disk. By default NATS takes its limit from the space that is free now,
	// and then refuses even the streams that it already holds.
	options.JetStreamMaxStore = 1 << 50
	embedded, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	log := s.Path("logs", "nats.log")
	embedded.SetLogger(natsLog{logger.NewFileLogger(log, true, false, false, false), embedded}, false, false)
	embedded.Start()
	part := &NATS{embedded}
	return part, await(ctx, "NATS", part, func(context.Context) error {
		if !embedded.ReadyForConnections(time.Second) {
			return errors.New("see " + log)
		}
		return nil
	})
}

// natsLog stops the server on a fatal error, where its own logger would end our process.
type natsLog struct {
	*logger.Logger
	server *server.Server
}

func (l natsLog) Fatalf(format string, values ...any) {
	l.Errorf(format, values...)
	go l.server.Shutdown()
}

// Stop implements [Part].
func (n *NATS) Stop() {
	n.server.Shutdown()
	n.server.WaitForShutdown()
}

// Wait implements [Part].
func (n *NATS) Wait() error {
	n.server.WaitForShutdown()
	return errors.New("NATS stopped; see logs/nats.log in the state directory")
}
