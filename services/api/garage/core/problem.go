package core

// Problem is why a condition does not hold, in parts that a program can use. The condition's message says the same.
type Problem struct {
	// The type of the condition, such as Ready.
	// +required
	Condition string `json:"condition"`
	// What was found.
	Cause string `json:"cause,omitempty"`
	// What to do about it. Empty if nobody need act.
	Remedy string `json:"remedy,omitempty"`
	// The object that this one is waiting for, if there is one.
	WaitsFor *AwaitedObject `json:"waitsFor,omitempty"`
}

// AwaitedObject names an object that may not exist yet.
type AwaitedObject struct {
	// The object's kind.
	Kind string `json:"kind,omitempty"`
	// The object's namespace.
	Namespace string `json:"namespace,omitempty"`
	// The object's name. Empty if any object of that kind in that namespace may do.
	Name string `json:"name,omitempty"`
}
