package gce

import (
	"cmp"
	"fmt"
)

// Reservation is the part of Google's resource that we use. Google writes 64-bit numbers as strings.
type Reservation struct {
	Name                        string              `json:"name"`
	Description                 string              `json:"description,omitempty"`
	SpecificReservationRequired bool                `json:"specificReservationRequired,omitempty"`
	SpecificReservation         SpecificReservation `json:"specificReservation"`

	// The rest are outputs.
	ID                string `json:"id,omitempty"`
	SelfLink          string `json:"selfLink,omitempty"`
	CreationTimestamp string `json:"creationTimestamp,omitempty"`
	Commitment        string `json:"commitment,omitempty"`
	Status            string `json:"status,omitempty"`
}

// The values of Reservation.Status that are not a change under way.
const (
	StatusReady   = "READY"
	StatusInvalid = "INVALID"
)

// SpecificReservation is a number of equal machines.
type SpecificReservation struct {
	Count              int64              `json:"count,string"`
	InUseCount         int64              `json:"inUseCount,string,omitempty"`
	InstanceProperties InstanceProperties `json:"instanceProperties"`
}

// InstanceProperties describes one machine.
type InstanceProperties struct {
	MachineType       string        `json:"machineType"`
	MinCPUPlatform    string        `json:"minCpuPlatform,omitempty"`
	GuestAccelerators []Accelerator `json:"guestAccelerators,omitempty"`
	LocalSSDs         []LocalSSD    `json:"localSsds,omitempty"`
}

// Accelerator has the same fields as Kubeform's type, so that one converts to the other.
type Accelerator struct {
	AcceleratorType  string `json:"acceleratorType"`
	AcceleratorCount int64  `json:"acceleratorCount"`
}

// LocalSSD has the same fields as Kubeform's type, so that one converts to the other.
type LocalSSD struct {
	DiskSizeGB int64  `json:"diskSizeGb,string"`
	Interface  string `json:"interface,omitempty"`
}

type resizeRequest struct {
	Count int64 `json:"specificSkuCount,string"`
}

// Operation is a change that Google has taken on.
type Operation struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Error  *struct {
		Errors []operationError `json:"errors"`
	} `json:"error"`
}

type operationError struct {
	Code         string `json:"code"`
	Message      string `json:"message"`
	ErrorDetails []struct {
		QuotaInfo *struct {
			MetricName string  `json:"metricName"`
			Limit      float64 `json:"limit"`
		} `json:"quotaInfo"`
	} `json:"errorDetails"`
}

// Done reports whether the operation has ended, with or without success.
func (o *Operation) Done() bool { return o.Status == "DONE" }

// Err returns why the operation failed, or nil. Google reports that with HTTP 200.
func (o *Operation) Err() error {
	if o.Error == nil {
		return nil
	}
	if len(o.Error.Errors) == 0 {
		return &Error{Failed, "it gave no cause"}
	}
	first := o.Error.Errors[0]
	err := &Error{cmp.Or(kindOfCode(first.Code, first.Message), Failed), first.Code + ": " + first.Message}
	for _, detail := range first.ErrorDetails {
		if quota := detail.QuotaInfo; quota != nil {
			err.Message += fmt.Sprintf(" (%s is limited to %g)", quota.MetricName, quota.Limit)
		}
	}
	return err
}
