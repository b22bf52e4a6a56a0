package v1beta2

import (
	"encoding/json"
)

// UnmarshalJSON also reads the v1beta1 content that an installation without a conversion webhook
// stored under this version's name: a boolean gateway, and replicas at the top.
func (s *GarageClusterSpec) UnmarshalJSON(data []byte) error {
	type plain GarageClusterSpec
	loose := struct {
		*plain
		Gateway  json.RawMessage `json:"gateway"`
		Replicas int32           `json:"replicas"`
	}{plain: (*plain)(s)}
	if err := json.Unmarshal(data, &loose); err != nil {
		return err
	}
	if s.Storage != nil && s.Storage.Replicas == 0 {
		s.Storage.Replicas = loose.Replicas
	}
	switch string(loose.Gateway) {
	case "":
	case "false":
		s.Gateway = nil
	case "true":
		s.Gateway = &GatewayTier{}
	default:
		return json.Unmarshal(loose.Gateway, &s.Gateway)
	}
	return nil
}
