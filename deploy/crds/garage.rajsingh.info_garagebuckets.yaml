---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: garagebuckets.garage.rajsingh.info
spec:
  group: garage.rajsingh.info
  names:
    kind: GarageBucket
    listKind: GarageBucketList
    plural: garagebuckets
    shortNames:
    - gb
    singular: garagebucket
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterRef.name
      name: Cluster
      type: string
    - jsonPath: .status.globalAlias
      name: Alias
      type: string
    - jsonPath: .status.size
      name: Size
      type: string
    - jsonPath: .status.quotaUsage.objectCount
      name: Objects
      type: integer
    - jsonPath: .status.websiteEnabled
      name: Website
      type: boolean
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: GarageBucket is a bucket in a Garage.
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
            description: GarageBucketSpec is the wanted state of a bucket.
            properties:
              bucketId:
                description: Adopts the existing bucket with this ID. It is never
                  created.
                type: string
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
              cors:
                description: CORS lets web pages from other origins use the bucket.
                properties:
                  rules:
                    items:
                      description: CORSRule is one S3 CORS rule.
                      properties:
                        allowedHeaders:
                          description: Request headers that pages may send.
                          items:
                            type: string
                          type: array
                        allowedMethods:
                          description: Any of GET, PUT, POST, DELETE and HEAD.
                          items:
                            type: string
                          type: array
                        allowedOrigins:
                          description: Origins such as https://example.com, or *.
                          items:
                            type: string
                          type: array
                        exposeHeaders:
                          description: Response headers that pages may read.
                          items:
                            type: string
                          type: array
                        id:
                          type: string
                        maxAgeSeconds:
                          description: How long a browser may keep the answer to a
                            preflight request.
                          format: int32
                          minimum: 0
                          type: integer
                      required:
                      - allowedMethods
                      - allowedOrigins
                      type: object
                    type: array
                type: object
              deletionPolicy:
                description: Delete, the default, removes the bucket from Garage once
                  it is empty. Retain leaves it.
                enum:
                - Delete
                - Retain
                type: string
              globalAlias:
                description: The bucket's name in S3. Defaults to the object's name.
                type: string
              keyPermissions:
                items:
                  description: KeyPermission gives a key access to the bucket.
                  properties:
                    keyRef:
                      description: Reference names a GarageBucket or a GarageKey.
                      properties:
                        name:
                          type: string
                        namespace:
                          description: Defaults to the namespace of the referring
                            object. Another namespace must grant the reference.
                          type: string
                      required:
                      - name
                      type: object
                    owner:
                      default: false
                      description: Change the bucket's settings through S3.
                      type: boolean
                    read:
                      default: false
                      type: boolean
                    write:
                      default: false
                      type: boolean
                  required:
                  - keyRef
                  type: object
                type: array
              lifecycle:
                description: Lifecycle removes objects and unfinished uploads as they
                  age.
                properties:
                  rules:
                    items:
                      description: LifecycleRule is one S3 lifecycle rule.
                      properties:
                        abortIncompleteMultipartUploadDays:
                          format: int32
                          minimum: 1
                          type: integer
                        expirationDate:
                          description: Delete objects from this date on, which must
                            be a midnight in UTC.
                          format: date-time
                          type: string
                        expirationDays:
                          description: Delete objects this many days after they were
                            written.
                          format: int32
                          minimum: 1
                          type: integer
                        filter:
                          description: LifecycleFilter limits a rule to some objects.
                            Sizes are in bytes.
                          properties:
                            objectSizeGreaterThan:
                              format: int64
                              minimum: 0
                              type: integer
                            objectSizeLessThan:
                              format: int64
                              minimum: 1
                              type: integer
                            prefix:
                              type: string
                          type: object
                        id:
                          minLength: 1
                          type: string
                        status:
                          default: Enabled
                          enum:
                          - Enabled
                          - Disabled
                          type: string
                      required:
                      - id
                      type: object
                    type: array
                type: object
              localAliases:
                description: Names that only one key sees.
                items:
                  description: LocalAlias is a name for the bucket that only one key
                    sees.
                  properties:
                    alias:
                      type: string
                    keyRef:
                      description: A GarageKey in the bucket's namespace.
                      type: string
                  required:
                  - alias
                  - keyRef
                  type: object
                type: array
              quotas:
                description: Quotas limit a bucket. Garage refuses writes beyond them.
                properties:
                  maxObjects:
                    format: int64
                    type: integer
                  maxSize:
                    anyOf:
                    - type: integer
                    - type: string
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  warnAtPercent:
                    description: The share of a quota at which the status warns.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                type: object
              website:
                description: Website serves the bucket over the cluster's web listener.
                properties:
                  enabled:
                    type: boolean
                  errorDocument:
                    type: string
                  indexDocument:
                    default: index.html
                    type: string
                type: object
            required:
            - clusterRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: GarageBucketStatus is the observed state of a bucket.
            properties:
              bucketId:
                type: string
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
              createdAt:
                format: date-time
                type: string
              globalAlias:
                type: string
              incompleteUploadBytes:
                format: int64
                type: integer
              incompleteUploadParts:
                format: int64
                type: integer
              incompleteUploads:
                format: int64
                type: integer
              keys:
                items:
                  description: BucketKeyStatus is a key that has access to the bucket.
                  properties:
                    keyId:
                      type: string
                    name:
                      type: string
                    permissions:
                      description: BucketKeyAccess is Access as a bucket's status
                        reports it, with no schema defaults.
                      properties:
                        owner:
                          type: boolean
                        read:
                          type: boolean
                        write:
                          type: boolean
                      type: object
                  type: object
                type: array
              lifecycleRules:
                items:
                  description: LifecycleRuleStatus is a lifecycle rule that exists
                    in Garage.
                  properties:
                    id:
                      type: string
                    status:
                      enum:
                      - Enabled
                      - Disabled
                      type: string
                  required:
                  - id
                  - status
                  type: object
                type: array
              localAliases:
                items:
                  description: LocalAliasStatus is a local alias that exists in Garage.
                  properties:
                    alias:
                      type: string
                    keyId:
                      type: string
                    keyName:
                      type: string
                  type: object
                type: array
              managedGlobalAlias:
                description: The global alias that this object added, and may remove.
                type: string
              managedKeyGrants:
                description: The IDs of the keys whose access this object set, and
                  may revoke.
                items:
                  type: string
                type: array
              managedLocalAliases:
                description: The local aliases that this object added, and may remove.
                items:
                  description: LocalAliasStatus is a local alias that exists in Garage.
                  properties:
                    alias:
                      type: string
                    keyId:
                      type: string
                    keyName:
                      type: string
                  type: object
                type: array
              observedGeneration:
                description: The generation that this status describes; -1 until the
                  object is first handled.
                format: int64
                type: integer
              pendingGlobalAlias:
                description: A global alias that this object is about to add.
                type: string
              phase:
                description: Phase is a one-word summary of an object's state. Conditions
                  give the detail.
                enum:
                - Pending
                - Creating
                - Ready
                - Deleting
                - Failed
                - Unknown
                type: string
              quotaUsage:
                description: QuotaUsage compares what a bucket holds with its quotas.
                properties:
                  objectCount:
                    format: int64
                    type: integer
                  objectLimit:
                    format: int64
                    type: integer
                  objectPercent:
                    format: int32
                    type: integer
                  sizeBytes:
                    format: int64
                    type: integer
                  sizeLimit:
                    format: int64
                    type: integer
                  sizePercent:
                    format: int32
                    type: integer
                type: object
              size:
                description: The stored size as text, such as 1.5 GiB.
                type: string
              websiteConfig:
                description: WebsiteStatus is the website configuration that exists
                  in Garage.
                properties:
                  errorDocument:
                    type: string
                  indexDocument:
                    type: string
                type: object
              websiteEnabled:
                type: boolean
              websiteUrl:
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
