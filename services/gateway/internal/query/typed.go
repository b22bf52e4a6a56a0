package query

import (
	"context"

	"connectrpc.com/connect"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

// GetBucket implements the RPC.
func (s *Service) GetBucket(_ context.Context, r *connect.Request[pb.GetBucketRequest]) (*connect.Response[pb.GetBucketResponse], error) {
	found, freshness, err := s.get(catalog.Bucket.Type, r.Msg)
	return reply(&pb.GetBucketResponse{Bucket: found.GetSummary().GetBucket(), Freshness: freshness}, err)
}

// ListBuckets implements the RPC.
func (s *Service) ListBuckets(_ context.Context, r *connect.Request[pb.ListBucketsRequest]) (*connect.Response[pb.ListBucketsResponse], error) {
	p, err := s.list(catalog.Bucket.Type, r.Msg)
	return reply(&pb.ListBucketsResponse{Buckets: summaries(p.items, (*pb.Summary).GetBucket), NextPageToken: p.next, TotalSize: p.total, Freshness: p.freshness}, err)
}

// GetKey implements the RPC.
func (s *Service) GetKey(_ context.Context, r *connect.Request[pb.GetKeyRequest]) (*connect.Response[pb.GetKeyResponse], error) {
	found, freshness, err := s.get(catalog.Key.Type, r.Msg)
	return reply(&pb.GetKeyResponse{Key: found.GetSummary().GetKey(), Freshness: freshness}, err)
}

// ListKeys implements the RPC.
func (s *Service) ListKeys(_ context.Context, r *connect.Request[pb.ListKeysRequest]) (*connect.Response[pb.ListKeysResponse], error) {
	p, err := s.list(catalog.Key.Type, r.Msg)
	return reply(&pb.ListKeysResponse{Keys: summaries(p.items, (*pb.Summary).GetKey), NextPageToken: p.next, TotalSize: p.total, Freshness: p.freshness}, err)
}

// GetNode implements the RPC.
func (s *Service) GetNode(_ context.Context, r *connect.Request[pb.GetNodeRequest]) (*connect.Response[pb.GetNodeResponse], error) {
	found, freshness, err := s.get(catalog.Node.Type, r.Msg)
	return reply(&pb.GetNodeResponse{Node: found.GetSummary().GetNode(), Freshness: freshness}, err)
}

// ListNodes implements the RPC.
func (s *Service) ListNodes(_ context.Context, r *connect.Request[pb.ListNodesRequest]) (*connect.Response[pb.ListNodesResponse], error) {
	p, err := s.list(catalog.Node.Type, r.Msg)
	return reply(&pb.ListNodesResponse{Nodes: summaries(p.items, (*pb.Summary).GetNode), NextPageToken: p.next, TotalSize: p.total, Freshness: p.freshness}, err)
}

// GetAdminToken implements the RPC.
func (s *Service) GetAdminToken(_ context.Context, r *connect.Request[pb.GetAdminTokenRequest]) (*connect.Response[pb.GetAdminTokenResponse], error) {
	found, freshness, err := s.get(catalog.AdminToken.Type, r.Msg)
	return reply(&pb.GetAdminTokenResponse{AdminToken: found.GetSummary().GetAdminToken(), Freshness: freshness}, err)
}

// ListAdminTokens implements the RPC.
func (s *Service) ListAdminTokens(_ context.Context, r *connect.Request[pb.ListAdminTokensRequest]) (*connect.Response[pb.ListAdminTokensResponse], error) {
	p, err := s.list(catalog.AdminToken.Type, r.Msg)
	return reply(&pb.ListAdminTokensResponse{AdminTokens: summaries(p.items, (*pb.Summary).GetAdminToken), NextPageToken: p.next, TotalSize: p.total, Freshness: p.freshness}, err)
}

// GetReferenceGrant implements the RPC.
func (s *Service) GetReferenceGrant(_ context.Context, r *connect.Request[pb.GetReferenceGrantRequest]) (*connect.Response[pb.GetReferenceGrantResponse], error) {
	found, freshness, err := s.get(catalog.Grant.Type, r.Msg)
	return reply(&pb.GetReferenceGrantResponse{ReferenceGrant: found.GetSummary().GetReferenceGrant(), Freshness: freshness}, err)
}

// ListReferenceGrants implements the RPC.
func (s *Service) ListReferenceGrants(_ context.Context, r *connect.Request[pb.ListReferenceGrantsRequest]) (*connect.Response[pb.ListReferenceGrantsResponse], error) {
	p, err := s.list(catalog.Grant.Type, r.Msg)
	return reply(&pb.ListReferenceGrantsResponse{ReferenceGrants: summaries(p.items, (*pb.Summary).GetReferenceGrant), NextPageToken: p.next, TotalSize: p.total, Freshness: p.freshness}, err)
}

// GetStorageVersion implements the RPC.
func (s *Service) GetStorageVersion(_ context.Context, r *connect.Request[pb.GetStorageVersionRequest]) (*connect.Response[pb.GetStorageVersionResponse], error) {
	found, freshness, err := s.get(catalog.StorageVersion.Type, r.Msg)
	return reply(&pb.GetStorageVersionResponse{StorageVersion: found.GetSummary().GetStorageVersion(), Freshness: freshness}, err)
}

// ListStorageVersions implements the RPC.
func (s *Service) ListStorageVersions(_ context.Context, r *connect.Request[pb.ListStorageVersionsRequest]) (*connect.Response[pb.ListStorageVersionsResponse], error) {
	p, err := s.list(catalog.StorageVersion.Type, r.Msg)
	return reply(&pb.ListStorageVersionsResponse{StorageVersions: summaries(p.items, (*pb.Summary).GetStorageVersion), NextPageToken: p.next, TotalSize: p.total, Freshness: p.freshness}, err)
}

// GetStorageReport implements the RPC.
func (s *Service) GetStorageReport(_ context.Context, r *connect.Request[pb.GetStorageReportRequest]) (*connect.Response[pb.GetStorageReportResponse], error) {
	found, freshness, err := s.get(catalog.StorageReport.Type, r.Msg)
	return reply(&pb.GetStorageReportResponse{StorageReport: found.GetSummary().GetStorageReport(), Freshness: freshness}, err)
}

// ListStorageReports implements the RPC.
func (s *Service) ListStorageReports(_ context.Context, r *connect.Request[pb.ListStorageReportsRequest]) (*connect.Response[pb.ListStorageReportsResponse], error) {
	p, err := s.list(catalog.StorageReport.Type, r.Msg)
	return reply(&pb.ListStorageReportsResponse{StorageReports: summaries(p.items, (*pb.Summary).GetStorageReport), NextPageToken: p.next, TotalSize: p.total, Freshness: p.freshness}, err)
}

// GetOperatorCondition implements the RPC.
func (s *Service) GetOperatorCondition(_ context.Context, r *connect.Request[pb.GetOperatorConditionRequest]) (*connect.Response[pb.GetOperatorConditionResponse], error) {
	found, freshness, err := s.get(catalog.OperatorCondition.Type, r.Msg)
	return reply(&pb.GetOperatorConditionResponse{OperatorCondition: found.GetSummary().GetOperatorCondition(), Freshness: freshness}, err)
}

// ListOperatorConditions implements the RPC.
func (s *Service) ListOperatorConditions(_ context.Context, r *connect.Request[pb.ListOperatorConditionsRequest]) (*connect.Response[pb.ListOperatorConditionsResponse], error) {
	p, err := s.list(catalog.OperatorCondition.Type, r.Msg)
	return reply(&pb.ListOperatorConditionsResponse{OperatorConditions: summaries(p.items, (*pb.Summary).GetOperatorCondition), NextPageToken: p.next, TotalSize: p.total, Freshness: p.freshness}, err)
}

// GetUpgradeCondition implements the RPC.
func (s *Service) GetUpgradeCondition(_ context.Context, r *connect.Request[pb.GetUpgradeConditionRequest]) (*connect.Response[pb.GetUpgradeConditionResponse], error) {
	found, freshness, err := s.get(catalog.UpgradeCondition.Type, r.Msg)
	return reply(&pb.GetUpgradeConditionResponse{UpgradeCondition: found.GetSummary().GetUpgradeCondition(), Freshness: freshness}, err)
}

// ListUpgradeConditions implements the RPC.
func (s *Service) ListUpgradeConditions(_ context.Context, r *connect.Request[pb.ListUpgradeConditionsRequest]) (*connect.Response[pb.ListUpgradeConditionsResponse], error) {
	p, err := s.list(catalog.UpgradeCondition.Type, r.Msg)
	return reply(&pb.ListUpgradeConditionsResponse{UpgradeConditions: summaries(p.items, (*pb.Summary).GetUpgradeCondition), NextPageToken: p.next, TotalSize: p.total, Freshness: p.freshness}, err)
}

// GetComputeReservation implements the RPC.
func (s *Service) GetComputeReservation(_ context.Context, r *connect.Request[pb.GetComputeReservationRequest]) (*connect.Response[pb.GetComputeReservationResponse], error) {
	found, freshness, err := s.get(catalog.Reservation.Type, r.Msg)
	return reply(&pb.GetComputeReservationResponse{ComputeReservation: found.GetSummary().GetComputeReservation(), Freshness: freshness}, err)
}

// ListComputeReservations implements the RPC.
func (s *Service) ListComputeReservations(_ context.Context, r *connect.Request[pb.ListComputeReservationsRequest]) (*connect.Response[pb.ListComputeReservationsResponse], error) {
	p, err := s.list(catalog.Reservation.Type, r.Msg)
	return reply(&pb.ListComputeReservationsResponse{ComputeReservations: summaries(p.items, (*pb.Summary).GetComputeReservation), NextPageToken: p.next, TotalSize: p.total, Freshness: p.freshness}, err)
}
