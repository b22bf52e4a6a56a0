package diagnosis

import (
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// The reasons of a workload's Events about making a Pod.
const (
	FailedCreate     = "FailedCreate"
	SuccessfulCreate = "SuccessfulCreate"
)

// longestRetry is longer than the kubelet ever waits before it tries a mount or a sandbox again.
const longestRetry = 3 * time.Minute

// about returns an object's Events that have one of the reasons, oldest first.
func (c Clues) about(uid types.UID, reasons ...string) []*corev1.Event {
	var found []*corev1.Event
	for _, event := range c.Events {
		if uid != "" && event.InvolvedObject.UID == uid && slices.Contains(reasons, event.Reason) {
			found = append(found, event)
		}
	}
	slices.SortStableFunc(found, func(a, b *corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	return found
}

func (c Clues) latest(uid types.UID, reason string) *corev1.Event { return last(c.about(uid, reason)) }

func last(events []*corev1.Event) *corev1.Event {
	if len(events) == 0 {
		return nil
	}
	return events[len(events)-1]
}

// recurring returns one of the failures that still recur, or nothing. Several take turns when several volumes fail,
// so it picks by the alphabet and not by time.
func (c Clues) recurring(uid types.UID, reasons ...string) string {
	events := c.about(uid, reasons...)
	var messages []string
	for _, event := range events {
		if last(events).LastTimestamp.Sub(event.LastTimestamp.Time) < longestRetry {
			messages = append(messages, steady(event.Message))
		}
	}
	if len(messages) == 0 {
		return ""
	}
	return slices.Min(messages)
}

var (
	// A StatefulSet reports a claim first by itself, and then again as part of the claim's Pod.
	aboutClaim = regexp.MustCompile(`^(?:\(combined from similar events\): )?[cC]reate Claim `)
	// A DaemonSet's Pod has another name at each try.
	creationPreamble = regexp.MustCompile(`^(?:.*? failed error: |.*?Error creating: )(?:pods "[^"]*" is forbidden: )?`)
)

// refusalToCreate returns why a workload could not make a Pod, unless it has made one since.
func (c Clues) refusalToCreate(workload types.UID) string {
	ofPods := func(reason string) *corev1.Event {
		return last(slices.DeleteFunc(c.about(workload, reason), func(event *corev1.Event) bool {
			return aboutClaim.MatchString(event.Message)
		}))
	}
	failure, success := ofPods(FailedCreate), ofPods(SuccessfulCreate)
	if failure == nil || success != nil && !success.LastTimestamp.Before(&failure.LastTimestamp) {
		return ""
	}
	return steady(creationPreamble.ReplaceAllString(failure.Message, ""))
}

var pullPreamble = regexp.MustCompile(`^.*?Failed to pull image "[^"]*": `)

func (c Clues) failureToPull(pod types.UID) string {
	for _, event := range slices.Backward(c.about(pod, "Failed")) {
		if pullPreamble.MatchString(event.Message) {
			return steady(pullPreamble.ReplaceAllString(event.Message, ""))
		}
	}
	return ""
}

// varying matches what differs between two tries that fail in one way: the ids of containers and of requests, times,
// the local end of a connection, and the query of a URL, which may also be a credential.
var varying = regexp.MustCompile(`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{32,}\b|` +
	`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.]*Z?|\S+:\d+->|\?[^\s"]+`)

// steady returns a message of Kubernetes' without what varies, on one line, and short enough for a condition.
func steady(message string) string {
	message = strings.TrimPrefix(message, "(combined from similar events): ")
	return status.Clip(strings.Join(strings.Fields(varying.ReplaceAllString(message, "...")), " "), 700)
}
