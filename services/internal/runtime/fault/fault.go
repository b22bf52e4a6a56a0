// Package fault classifies a handler's errors by what ends them. Package status turns a class into
// conditions, and package work turns it into a retry. An error that is not a [Fault] is transient.
package fault

import (
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Class says what ends a failure.
type Class int

const (
	// ClassTransient ends by trying again.
	ClassTransient Class = iota
	// ClassWaiting ends when something else changes.
	ClassWaiting
	// ClassTerminal ends with an edit to the object.
	ClassTerminal
)

// Reasons that any kind can report.
const (
	ReasonReconcileFailed = "ReconcileFailed"
	ReasonApplying        = "Applying"
	ReasonInvalidSpec     = "InvalidSpec"
)

// Fault is a failure that knows its class. Its text goes into status, so it must hold no secret,
// and must stay the same while the situation does.
type Fault struct {
	Class Class
	// Reason is stable CamelCase that names the cause.
	Reason string
	// Cause says what was found, and Remedy what to do about it, if anything.
	Cause, Remedy string
	// Delay is how soon a waiting object is looked at again if no event comes first. Zero backs off.
	Delay time.Duration
	// WaitsFor is the object whose change would end the fault. It is the zero value if there is none.
	WaitsFor Object

	err error
}

// Object names an object of any kind.
type Object struct{ Kind, Namespace, Name string }

// Terminal returns a fault that only an edit to the object can end.
func Terminal(reason, cause, remedy string) *Fault {
	return &Fault{Class: ClassTerminal, Reason: reason, Cause: cause, Remedy: remedy}
}

// Waiting returns a fault that ends when something else changes.
func Waiting(reason, cause, remedy string) *Fault {
	return &Fault{Class: ClassWaiting, Reason: reason, Cause: cause, Remedy: remedy}
}

// Transient gives a reason of its own to an error that is worth trying again.
func Transient(reason string, err error) *Fault {
	return &Fault{Reason: reason, Cause: err.Error(), err: err}
}

// Invalid returns a terminal fault that lists every error, or nil if there are none.
func Invalid(errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	return Terminal(ReasonInvalidSpec, errs.ToAggregate().Error(), "")
}

// After returns a copy that is looked at again after d, for a change that sends no event.
func (f *Fault) After(d time.Duration) *Fault {
	polled := *f
	polled.Delay = d
	return &polled
}

// For returns a copy that names the object for which it waits.
func (f *Fault) For(kind string, name types.NamespacedName) *Fault {
	waiting := *f
	waiting.WaitsFor = Object{Kind: kind, Namespace: name.Namespace, Name: name.Name}
	return &waiting
}

// About returns a copy whose cause starts with the subject, for repeating another object's fault.
func (f *Fault) About(subject string) *Fault {
	repeated := *f
	repeated.Cause = subject + ": " + f.Cause
	return &repeated
}

func (f *Fault) Error() string {
	if f.Remedy == "" {
		return f.Cause
	}
	return f.Cause + "; " + f.Remedy
}

func (f *Fault) Unwrap() error { return f.err }

// Of returns the first fault in err's tree, or a transient one that stands for err. err must not be nil.
func Of(err error) *Fault {
	if f, ok := errors.AsType[*Fault](err); ok {
		return f
	}
	return Transient(ReasonReconcileFailed, err)
}

// Is reports whether err holds a fault with the reason.
func Is(err error, reason string) bool { return err != nil && Of(err).Reason == reason }

// Sooner reports whether a asks for another try before b does. Neither may be nil.
// A wait with a set delay comes before a wait for an event, which may back off for minutes.
func Sooner(a, b error) bool {
	first, second := Of(a), Of(b)
	if first.Class != second.Class {
		return first.Class < second.Class
	}
	return first.Delay > 0 && (second.Delay == 0 || first.Delay < second.Delay)
}
