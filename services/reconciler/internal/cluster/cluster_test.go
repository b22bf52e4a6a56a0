package cluster

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

func TestTheFailureThatIsDueFirstDecidesTheNextPass(t *testing.T) {
	terminal := fault.Terminal(reason.NoKubelet, "no kubelet", "")
	watched := fault.Waiting(reason.SecretNotFound, "no Secret", "")
	polled := fault.Waiting(reason.NameTaken, "taken", "").After(recheck)
	transient := errors.New("no answer")

	assert.NoError(t, soonest([]error{nil}))
	assert.Equal(t, terminal, soonest([]error{terminal}), "the queue must see that only an edit helps")
	assert.Equal(t, watched, soonest([]error{terminal, watched}))
	assert.Equal(t, polled, soonest([]error{watched, polled, terminal}))
	assert.Equal(t, transient, soonest([]error{nil, polled, transient}))
}
