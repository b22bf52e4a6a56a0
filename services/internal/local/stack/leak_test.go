package stack

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAChildThatNeverBecomesReadyIsStopped(t *testing.T) {
	child, err := StartChild("sleep", filepath.Join(t.TempDir(), "log"), exec.Command("sleep", "600"))
	require.NoError(t, err)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	err = await(ctx, "sleep", child, func(context.Context) error {
		giveUp()
		return errors.New("not ready")
	})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, -1, child.ExitCode())
}
