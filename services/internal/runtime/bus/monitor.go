package bus

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"github.com/nats-io/nats.go"
)

// monitor tells an outage, which ends by itself, from wrong settings, which stop the service.
// nats.go calls its methods one at a time.
type monitor struct {
	service string
	log     *slog.Logger
	refused context.CancelCauseFunc

	// proven means that the settings have worked before, so a later TLS error is the server's fault.
	proven, waiting bool
}

func (m *monitor) connected(*nats.Conn) {
	if m.waiting {
		m.log.Info("connected to nats")
	}
	m.proven, m.waiting = true, false
}

func (m *monitor) dialFailed(_ *nats.Conn, err error) {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, _ := errors.AsType[*net.OpError](err)
	rejected := network != nil && network.Op == "remote error" // crypto/tls has no type for the peer's alert.
	switch {
	case !m.proven && (untrusted || errors.Is(err, nats.ErrSecureConnWanted)):
		m.refused(fmt.Errorf("NATS is not the TLS server that we expect (%w); check --nats-url and --nats-ca-file", err))
	case !m.proven && rejected:
		m.refused(fmt.Errorf("NATS refused the TLS handshake (%w); check --nats-cert-file and --nats-key-file", err))
	case !m.waiting:
		m.waiting = true
		m.log.Warn("waiting for nats", "err", err)
	}
}

func (m *monitor) reported(_ *nats.Conn, _ *nats.Subscription, err error) {
	// Only the error's text tells a subscription from a publish. A service subscribes to nothing but its inbox.
	if errors.Is(err, nats.ErrPermissionViolation) && strings.Contains(err.Error(), "for Subscription") {
		m.refused(fmt.Errorf("this NATS user may not subscribe to _INBOX.%s.>, so it is not the %[1]s's; "+
			"check --nats-user and --nats-credentials-file", m.service))
		return
	}
	m.log.Warn("nats reported an error", "err", err)
}

func (m *monitor) closed(nc *nats.Conn) {
	err := nc.LastError()
	if errors.Is(err, nats.ErrAuthorization) || errors.Is(err, nats.ErrAuthExpired) ||
		errors.Is(err, nats.ErrAuthRevoked) {
		m.refused(fmt.Errorf(
			"NATS refused the credentials (%w); check --nats-user, --nats-password-file and --nats-credentials-file", err))
	} else if err != nil {
		m.refused(fmt.Errorf("NATS closed the connection: %w", err))
	}
}
