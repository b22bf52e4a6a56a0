# What garage-operator leaves for a one-node cluster whose node was migrated from its single StatefulSet onto
# existing claims and has a name from a cycle. Nothing in the cluster's spec says either.
items:
  - apiVersion: garage.rajsingh.info/v1beta2
    kind: GarageCluster
    metadata:
      name: garage
      namespace: old
      uid: uid-of-the-cluster
      finalizers: [garagecluster.garage.rajsingh.info/finalizer]
    spec:
      image: local.test/garage:v2.2.0
      zone: lab
      replication: {factor: 1}
      admin: {adminTokenSecretRef: {name: token, key: admin-token}}
      storage: {replicas: 1, metadata: {size: 1Gi}, data: {size: 5Gi}}
  - apiVersion: garage.rajsingh.info/v1beta1
    kind: GarageNode
    metadata:
      name: garage-storage-0-cycle
      namespace: old
      uid: uid-of-the-node
      labels: {app.kubernetes.io/managed-by: operator, garage.rajsingh.info/auto-node-slot: garage-storage-0, garage.rajsingh.info/cluster: garage, garage.rajsingh.info/tier: storage}
      ownerReferences: &cluster [{apiVersion: garage.rajsingh.info/v1beta2, kind: GarageCluster, name: garage, uid: uid-of-the-cluster, controller: true}]
    spec:
      clusterRef: {name: garage}
      zone: lab
      capacity: 5Gi
      tags: [cluster:garage/old, tier:storage, garage-storage-0-cycle-0]
      storage: {metadata: {existingClaim: metadata-garage-0}, data: {existingClaim: data-garage-0}}
  - {apiVersion: v1, kind: Secret, metadata: {name: token, namespace: old}, data: {admin-token: ""}}
  - {apiVersion: v1, kind: Secret, metadata: {name: garage-rpc-secret, namespace: old, ownerReferences: *cluster}, data: {rpc-secret: ""}}
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: garage-config-0123456789ab
      namespace: old
      ownerReferences: *cluster
      annotations: {garage.rajsingh.info/garage-config-base-name: garage-config}
      labels: &labels {app.kubernetes.io/name: garage, app.kubernetes.io/instance: garage, app.kubernetes.io/managed-by: garage-operator, garage.rajsingh.info/cluster: garage}
    data:
      garage.toml: |
        metadata_dir = "/data/metadata"
        data_dir = "/data/data"
        replication_factor = 1
        rpc_bind_addr = "[::]:3901"
        rpc_secret_file = "/secrets/rpc/rpc-secret"
        s3_api = {api_bind_addr = "[::]:3900", s3_region = "garage"}
        admin = {api_bind_addr = "[::]:3903", admin_token_file = "/secrets/admin/admin-token"}
  - apiVersion: v1
    kind: Service
    metadata: {name: garage, namespace: old, ownerReferences: *cluster, labels: *labels}
    spec:
      selector: {garage.rajsingh.info/cluster: garage, garage.rajsingh.info/tier: storage}
      publishNotReadyAddresses: true
      ports: [{name: s3, port: 3900}, {name: admin, port: 3903}]
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: metadata-garage-0, namespace: old, finalizers: [garagenode.garage.rajsingh.info/pvc-reservation]}
    spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-garage-0, namespace: old}, spec: *claim}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: garage-storage-0-cycle
      namespace: old
      labels: *labels
      ownerReferences: [{apiVersion: garage.rajsingh.info/v1beta1, kind: GarageNode, name: garage-storage-0-cycle, uid: uid-of-the-node, controller: true}]
    spec:
      serviceName: garage-headless
      podManagementPolicy: Parallel
      updateStrategy: {type: OnDelete}
      selector: {matchLabels: {app.kubernetes.io/managed-by: garage-operator, garage.rajsingh.info/node: garage-storage-0-cycle}}
      template:
        metadata:
          labels: {<<: *labels, garage.rajsingh.info/node: garage-storage-0-cycle, garage.rajsingh.info/tier: storage, garage.rajsingh.info/storage-group: default}
        spec:
          containers:
            - name: garage
              image: local.test/garage:v2.2.0
              command: [/garage, server]
              env: [{name: GARAGE_CONFIG_FILE, value: /etc/garage/garage.toml}]
              ports: [{name: rpc, containerPort: 3901}, {name: s3, containerPort: 3900}, {name: admin, containerPort: 3903}]
              volumeMounts:
                - {name: config, mountPath: /etc/garage}
                - {name: metadata, mountPath: /data/metadata}
                - {name: data, mountPath: /data/data}
                - {name: rpc-secret, mountPath: /secrets/rpc}
                - {name: admin-token, mountPath: /secrets/admin}
          volumes:
            - {name: config, configMap: {name: garage-config-0123456789ab}}
            - {name: metadata, persistentVolumeClaim: {claimName: metadata-garage-0}}
            - {name: data, persistentVolumeClaim: {claimName: data-garage-0}}
            - {name: rpc-secret, secret: {secretName: garage-rpc-secret, defaultMode: 0600, items: [{key: rpc-secret, path: rpc-secret}]}}
            - {name: admin-token, secret: {secretName: token, defaultMode: 0600, items: [{key: admin-token, path: admin-token}]}}
  - apiVersion: garage.rajsingh.info/v1beta1
    kind: GarageBucket
    metadata:
      name: app-data
      namespace: old
      ownerReferences: [{apiVersion: garage.rajsingh.info/v1beta2, kind: GarageCluster, name: garage, uid: uid-of-the-cluster}]
    spec: {clusterRef: {name: garage}, globalAlias: app-data}
  - apiVersion: garage.rajsingh.info/v1beta1
    kind: GarageKey
    metadata: {name: app-key, namespace: old, uid: uid-of-the-key}
    spec: {clusterRef: {name: garage}, bucketPermissions: [{bucketRef: {name: app-data}, read: true, write: true}]}
  - apiVersion: v1
    kind: Secret
    metadata:
      name: app-key
      namespace: old
      ownerReferences: [{apiVersion: garage.rajsingh.info/v1beta1, kind: GarageKey, name: app-key, uid: uid-of-the-key, controller: true}]
    data: {access-key-id: "", secret-access-key: ""}
