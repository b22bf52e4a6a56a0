kind: GarageCluster
metadata: {name: edge, namespace: data, uid: cluster-uid}
spec:
  gateway: {replicas: 2, podDisruptionBudget: {}}
  connectTo: {rpcSecretRef: {name: rpc}, bootstrapPeers: [peer@example.test:3901]}
  webApi: {enabled: false}
  publicEndpoint: {type: LoadBalancer, loadBalancer: {perNode: true}}
