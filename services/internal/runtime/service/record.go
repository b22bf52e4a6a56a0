package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/runtime/bus"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// Object is any live object.
type Object interface {
	Type() kube.Type
	Meta() metav1.Object
}

// Why a service did something.
const (
	CauseDeclared  = "Declared"  // A spec asks for it.
	CauseDrift     = "Drift"     // Someone changed it behind the spec's back.
	CauseDeleted   = "Deleted"   // The object is being deleted.
	CauseRequested = "Requested" // An annotation asks for it, once.
)

// Activity is something done outside Kubernetes. Its text is public, so it must hold no secret.
type Activity struct {
	// Action is stable CamelCase in the past tense, and Cause is one of the Cause constants.
	Action, Cause string
	Message       string
	Before, After string
}

// Record logs an activity and publishes it. The action has already happened, so a failure to publish is only logged.
func (e *Env) Record(ctx context.Context, object Object, a Activity) {
	kind, meta := object.Type().Kind, object.Meta()
	log := e.Log.With("kind", kind, "namespace", meta.GetNamespace(), "name", meta.GetName(), "action", a.Action)
	log.InfoContext(ctx, "acted", "cause", a.Cause, "message", a.Message)
	msg, err := bus.Message(ctx, feed.ActivitySubject(kind, meta.GetNamespace(), meta.GetName()), "", &pitcrewv1.Activity{
		Id: rand.Text(), Time: timestamppb.Now(), Service: e.Name,
		Kind: kind, Namespace: meta.GetNamespace(), Name: meta.GetName(), Uid: string(meta.GetUID()),
		Action: a.Action, Cause: a.Cause, Message: status.Clip(a.Message, 4096), Before: status.Clip(a.Before, 16384),
		After: status.Clip(a.After, 16384),
	})
	if err == nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_, err = e.JetStream.PublishMsg(ctx, msg)
	}
	if err != nil {
		log.WarnContext(ctx, "activity was not published", "err", err)
	}
}

// Warn makes a Kubernetes Event of something that a person should know. It is a write, so call it
// when something happens and not on every pass. A failure is only logged.
func (e *Env) Warn(ctx context.Context, object Object, reason, message string) {
	e.makeEvent(ctx, object, corev1.EventTypeWarning, reason, message)
}

// Inform is [Env.Warn] for something that was meant to happen.
func (e *Env) Inform(ctx context.Context, object Object, reason, message string) {
	e.makeEvent(ctx, object, corev1.EventTypeNormal, reason, message)
}

func (e *Env) makeEvent(ctx context.Context, object Object, eventType, reason, message string) {
	meta, now := object.Meta(), metav1.Now()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: cmp.Or(meta.GetNamespace(), metav1.NamespaceDefault), GenerateName: meta.GetName() + "-",
		},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: object.Type().APIVersion(), Kind: object.Type().Kind, Namespace: meta.GetNamespace(),
			Name: meta.GetName(), UID: meta.GetUID(),
		},
		Type: eventType, Reason: reason, Message: status.Clip(message, 1024),
		Source: corev1.EventSource{Component: "pitcrew-" + e.Name}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
	// A namespace that is being deleted takes no more Events.
	_, err := kube.Event.Create(ctx, e.Kube, event)
	if err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		e.Log.WarnContext(ctx, "event was not recorded", "kind", object.Type().Kind, "namespace", meta.GetNamespace(),
			"name", meta.GetName(), "reason", reason, "err", err)
	}
}

// WarnOnChange makes an Event of a condition that has just become unhealthy, or has a new reason for being so.
func (e *Env) WarnOnChange(
	ctx context.Context, object Object, before, after []metav1.Condition, kind string, unhealthy metav1.ConditionStatus,
) {
	was, is := apimeta.FindStatusCondition(before, kind), apimeta.FindStatusCondition(after, kind)
	if is != nil && is.Status == unhealthy && (was == nil || was.Status != is.Status || was.Reason != is.Reason) {
		e.Warn(ctx, object, is.Reason, is.Message)
	}
}
