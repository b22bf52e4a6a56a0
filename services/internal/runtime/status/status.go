// Package status turns a handler's outcome into conditions, the way kstatus, Flux and Argo CD read them.
package status

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// The conditions that every kind has, named as kstatus expects. Reconciling and Stalled are present only while True.
const (
	Ready       = "Ready"
	Reconciling = "Reconciling"
	Stalled     = "Stalled"
)

// LongestMessage bounds a condition's message, in bytes.
const LongestMessage = 4096

// Set puts one condition into a list. lastTransitionTime moves only when its status does.
func Set(conditions *[]metav1.Condition, generation int64, kind string, holds bool, reason, message string) {
	value := metav1.ConditionFalse
	if holds {
		value = metav1.ConditionTrue
	}
	set(conditions, generation, kind, value, reason, message)
}

func set(
	conditions *[]metav1.Condition, generation int64, kind string, value metav1.ConditionStatus, reason, message string,
) {
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type: kind, Status: value, Reason: reason, Message: Clip(message, LongestMessage), ObservedGeneration: generation,
	})
}

// Conclude sets Ready, Reconciling and Stalled from a pass's outcome. The reason and message are for success.
// The caller also sets status.observedGeneration, whatever the outcome.
func Conclude(conditions *[]metav1.Condition, generation int64, outcome error, reason, message string) {
	if outcome == nil {
		Set(conditions, generation, Ready, true, reason, message)
		meta.RemoveStatusCondition(conditions, Reconciling)
		meta.RemoveStatusCondition(conditions, Stalled)
		return
	}
	f := fault.Of(outcome)
	ready, present, absent := metav1.ConditionFalse, Reconciling, Stalled
	switch f.Class {
	case fault.ClassTerminal:
		present, absent = Stalled, Reconciling
	case fault.ClassTransient:
		ready = metav1.ConditionUnknown
	}
	set(conditions, generation, Ready, ready, f.Reason, outcome.Error())
	Set(conditions, generation, present, true, f.Reason, outcome.Error())
	meta.RemoveStatusCondition(conditions, absent)
}

// Reportable reports whether an outcome belongs in the status. A conflict or a shutdown says nothing about the object.
func Reportable(outcome error) bool {
	return !apierrors.IsConflict(outcome) && !errors.Is(outcome, context.Canceled)
}

// IsReady reports whether Ready is True for the generation.
func IsReady(conditions []metav1.Condition, generation int64) bool {
	ready := meta.FindStatusCondition(conditions, Ready)
	return ready != nil && ready.Status == metav1.ConditionTrue && ready.ObservedGeneration == generation
}

// Clip cuts text to at most limit bytes, between characters.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const ellipsis = "…"
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}
