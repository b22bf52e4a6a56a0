package registration

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestAnAddressIsReadBackFromItsRegistration(t *testing.T) {
	for host, address := range map[string]Address{
		"converter.pitcrew-system.svc": {Service: kube.Ref{Namespace: "pitcrew-system", Name: "converter"}},
		"::1":                          {URL: "https://[::1]:9443/secret"},
	} {
		validating, _ := address.Admission()
		assert.Equal(t, address, AddressIn(validating))
		assert.Equal(t, host, address.Host())
	}
}
