package guard

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBeyondLoopbackNeedsATokenOrAnOptOut(t *testing.T) {
	everywhere := &net.TCPAddr{IP: net.IPv6unspecified, Port: 7400}
	_, err := New(Config{}, everywhere)
	assert.ErrorContains(t, err, "--token-file")
	_, err = New(Config{Unauthenticated: true}, everywhere)
	assert.NoError(t, err)
	_, err = New(Config{}, &net.TCPAddr{IP: net.IPv6loopback, Port: 7400})
	assert.NoError(t, err)
}
