// Package optional reads the fields of an object that may be absent.
package optional

// OrZero returns p, or a pointer to a zero T if p is nil.
func OrZero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}
