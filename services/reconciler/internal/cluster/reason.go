package cluster

// ConditionMonitoringReady is present while spec.monitoring is enabled.
const ConditionMonitoringReady = "MonitoringReady"
