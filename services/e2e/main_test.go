// Package e2e tests Pitcrew from outside, on real parts. See package rig.
package e2e

import (
	"testing"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
