kind: GarageCluster
metadata: {name: store, namespace: data, uid: cluster-uid}
status: {image: "dxflrs/garage:v2.3.0@sha256:866bd13ed2038ba7e7190e840482bc27234c4afaf77be8cfa439ae088c1e4690"}
spec:
  imageRepository: registry.example.test/garage
  imagePullSecrets: [{name: pull}]
  serviceAccountName: garage
  zone: lab
  zoneFrom: {nodeLabel: topology.kubernetes.io/zone}
  defaultNodeTags: [ssd]
  replication: {factor: 2, consistencyMode: degraded}
  storage:
    replicas: 1
    capacityReservePercent: 10
    metadata: {size: 1Gi, storageClassName: fast, labels: {backup: "true"}}
    data:
      storageClassName: big
      paths: [{path: /data/a, capacity: 10Gi}, {path: /data/b, readOnly: true, volume: {size: 5Gi, storageClassName: old}}]
    metadataFsync: true
    metadataSnapshotsDir: /data/a/snapshots
    metadataAutoSnapshotInterval: 6h
    podDisruptionBudget: {}
    env: [{name: RUST_LOG, value: mine}, {name: TZ, value: UTC}]
    securityContext: {fsGroup: 1000}
    nodeLocalPools:
      - name: local
        selector: {matchLabels: {disk: local}}
        capacity: 1Ti
        metadata: {hostPath: /mnt/meta, hostPathType: DirectoryOrCreate}
        dataPaths: [{path: /data/one, hostPath: /mnt/one, capacity: 1Ti}]
        network: {rpcPublicAddrTemplate: "{nodeName}.example.test:3901"}
  gateway: {replicas: 1, rpcPublicAddr: "gw-{ordinal}.example.test:3901", podDisruptionBudget: {maxUnavailable: 50%}}
  publicEndpoint: {type: NodePort, nodePort: {basePort: 30901, externalAddresses: ["fd00::1"]}}
  network:
    rpcBindAddress: "0.0.0.0:4901"
    rpcTimeout: 1m
    bootstrapPeers: [peer@example.test:3901]
    service: {type: LoadBalancer, externalTrafficPolicy: Local, annotations: {a: b}}
  s3Api: {region: eu, rootDomain: .s3.example.test}
  k2vApi: {}
  admin: {metricsRequireToken: true}
  database: {engine: sqlite}
  blocks: {size: 4Mi, compressionLevel: "-3", maxConcurrentReads: 8}
  logging: {level: debug, syslog: true}
  monitoring: {enabled: true, interval: 30s}
  discovery:
    kubernetes: {enabled: true}
    consul: {enabled: true, httpAddr: "https://consul:8501", serviceName: garage, caCertSecretRef: {name: ca}, tokenSecretRef: {name: consul}, meta: {b: "2", a: "1"}}
---
kind: GarageNode
metadata: {name: mine, namespace: data, uid: node-uid}
spec:
  clusterRef: {name: store}
  zone: attic
  capacity: 1Gi
  image: other:1
  env: [{name: TZ, value: CET}]
  securityContext: {runAsUser: 7}
  publicEndpoint: {type: LoadBalancer}
  storage: {metadata: {existingClaim: kept}, data: {type: EmptyDir, size: 1Gi}, metadataFsync: false}
