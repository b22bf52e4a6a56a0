---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: garageadmintokens.garage.rajsingh.info
spec:
  group: garage.rajsingh.info
  names:
    kind: GarageAdminToken
    listKind: GarageAdminTokenList
    plural: garageadmintokens
    shortNames:
    - gat
    singular: garageadmintoken
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterRef.name
      name: Cluster
      type: string
    - jsonPath: .status.tokenId
      name: TokenID
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: GarageAdminToken generates the Secret that holds a cluster's
          static Admin API token.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: GarageAdminTokenSpec is the wanted state of an admin token.
            properties:
              clusterRef:
                description: ClusterReference names a GarageCluster.
                properties:
                  kubeConfigSecretRef:
                    description: 'Not supported: a reference cannot leave this Kubernetes
                      cluster.'
                    properties:
                      key:
                        description: The key of the secret to select from.  Must be
                          a valid secret key.
                        type: string
                      name:
                        default: ""
                        description: |-
                          Name of the referent.
                          This field is effectively required, but due to backwards compatibility is
                          allowed to be empty. Instances of this type with an empty value here are
                          almost certainly wrong.
                          More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                        type: string
                      optional:
                        description: Specify whether the Secret or its key must be
                          defined
                        type: boolean
                    required:
                    - key
                    type: object
                    x-kubernetes-map-type: atomic
                  name:
                    type: string
                  namespace:
                    description: Defaults to the namespace of the referring object.
                    type: string
                required:
                - name
                type: object
              expiresAt:
                description: 'Not supported: a static token cannot expire.'
                format: date-time
                type: string
              name:
                description: 'Not supported: a static token has no name in Garage.'
                type: string
              neverExpires:
                description: 'Has no effect: a static token never expires.'
                type: boolean
              secretTemplate:
                description: TokenSecretTemplate shapes a token's Secret.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    type: object
                  endpointKey:
                    default: admin-endpoint
                    type: string
                  includeEndpoint:
                    description: Write the URL of the Admin API. Defaults to true.
                    type: boolean
                  labels:
                    additionalProperties:
                      type: string
                    type: object
                  name:
                    description: Defaults to the object's name.
                    type: string
                  tokenKey:
                    default: admin-token
                    type: string
                type: object
            required:
            - clusterRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: GarageAdminTokenStatus is the observed state of an admin
              token.
            properties:
              conditions:
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              expiresAt:
                format: date-time
                type: string
              observedGeneration:
                description: The generation that this status describes; -1 until the
                  object is first handled.
                format: int64
                type: integer
              phase:
                description: Phase is a one-word summary of an object's state. Conditions
                  give the detail.
                enum:
                - Pending
                - Creating
                - Ready
                - Deleting
                - Failed
                - Expired
                - Unknown
                type: string
              secretRef:
                description: |-
                  SecretReference represents a Secret Reference. It has enough information to retrieve secret
                  in any namespace
                properties:
                  name:
                    description: name is unique within a namespace to reference a
                      secret resource.
                    type: string
                  namespace:
                    description: namespace defines the space within which the secret
                      name must be unique.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              tokenDigest:
                description: The token's SHA-256.
                type: string
              tokenId:
                description: A short form of tokenDigest.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
