---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: garagekeys.garage.rajsingh.info
spec:
  group: garage.rajsingh.info
  names:
    kind: GarageKey
    listKind: GarageKeyList
    plural: garagekeys
    shortNames:
    - gk
    singular: garagekey
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterRef.name
      name: Cluster
      type: string
    - jsonPath: .status.keyId
      name: KeyID
      type: string
    - jsonPath: .status.accessKeyId
      name: AccessKeyID
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.clusterWide
      name: ClusterWide
      type: boolean
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: GarageKey is an S3 access key in a Garage, and the Secret that
          holds it.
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
            description: GarageKeySpec is the wanted state of a key.
            properties:
              allBuckets:
                description: Access to every bucket in Garage, including those with
                  no GarageBucket.
                properties:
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
                type: object
              bucketPermissions:
                items:
                  description: BucketPermission gives the key access to one bucket.
                  properties:
                    bucketId:
                      type: string
                    bucketRef:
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
                    globalAlias:
                      type: string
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
                  type: object
                  x-kubernetes-validations:
                  - message: a permission names one bucket; set exactly one of bucketRef,
                      bucketId and globalAlias
                    rule: '[has(self.bucketRef), has(self.bucketId), has(self.globalAlias)].filter(x,
                      x).size() == 1'
                maxItems: 100
                type: array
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
              deletionPolicy:
                description: Delete, the default, removes the key from Garage. Retain
                  leaves it.
                enum:
                - Delete
                - Retain
                type: string
              expiresAt:
                format: date-time
                type: string
              importKey:
                description: ImportKey brings an existing key pair, from a Secret
                  or inline.
                properties:
                  accessKeyId:
                    type: string
                  accessKeyIdKey:
                    description: The data key of the ID in secretRef. Defaults to
                      access-key-id.
                    type: string
                  secretAccessKey:
                    description: Anyone who can read this object can read this value.
                      Prefer secretRef.
                    type: string
                  secretAccessKeyKey:
                    description: The data key of the secret in secretRef. Defaults
                      to secret-access-key.
                    type: string
                  secretRef:
                    description: A Secret in the key's namespace.
                    properties:
                      name:
                        description: name is unique within a namespace to reference
                          a secret resource.
                        type: string
                      namespace:
                        description: namespace defines the space within which the
                          secret name must be unique.
                        type: string
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
              name:
                description: The key's name in Garage. Defaults to the object's name.
                type: string
              neverExpires:
                description: Clears an expiry set earlier.
                type: boolean
              permissions:
                description: KeyPermissions is what a key may do outside any bucket.
                properties:
                  createBucket:
                    default: false
                    type: boolean
                type: object
              secretTemplate:
                description: SecretTemplate shapes a key's Secret. Each field that
                  ends in Key names a data key.
                properties:
                  accessKeyIdKey:
                    default: access-key-id
                    type: string
                  additionalData:
                    additionalProperties:
                      type: string
                    description: More entries, written as they are.
                    type: object
                  annotations:
                    additionalProperties:
                      type: string
                    type: object
                  bucketNameKey:
                    default: bucket
                    type: string
                  credentialsFileKey:
                    default: credentials
                    type: string
                  credentialsFileProfile:
                    default: default
                    maxLength: 128
                    pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]*$
                    type: string
                  endpointKey:
                    default: endpoint
                    type: string
                  hostKey:
                    default: host
                    type: string
                  includeBucketName:
                    description: Write the bucket's name, if the key names exactly
                      one bucket.
                    type: boolean
                  includeCredentialsFile:
                    description: Write an AWS shared credentials file.
                    type: boolean
                  includeEndpoint:
                    description: Write the endpoint, host and scheme. Defaults to
                      true.
                    type: boolean
                  includeRegion:
                    description: Write the region. Defaults to true.
                    type: boolean
                  labels:
                    additionalProperties:
                      type: string
                    type: object
                  name:
                    description: Defaults to the object's name.
                    type: string
                  regionKey:
                    default: region
                    type: string
                  schemeKey:
                    default: scheme
                    type: string
                  secretAccessKeyKey:
                    default: secret-access-key
                    type: string
                  type:
                    default: Opaque
                    type: string
                type: object
            required:
            - clusterRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: GarageKeyStatus is the observed state of a key.
            properties:
              accessKeyId:
                type: string
              buckets:
                items:
                  description: KeyBucketStatus is a bucket that the key has access
                    to.
                  properties:
                    bucketId:
                      type: string
                    globalAlias:
                      type: string
                    localAlias:
                      type: string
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
                  type: object
                type: array
              clusterWide:
                description: The key has had allBuckets, so all of its access is managed.
                type: boolean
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
              effectivePermissions:
                items:
                  description: EffectivePermission is access to a bucket, with where
                    it was declared.
                  properties:
                    bucketAlias:
                      type: string
                    bucketId:
                      type: string
                    owner:
                      default: false
                      description: Change the bucket's settings through S3.
                      type: boolean
                    read:
                      default: false
                      type: boolean
                    source:
                      type: string
                    write:
                      default: false
                      type: boolean
                  type: object
                type: array
              expiresAt:
                format: date-time
                type: string
              keyId:
                type: string
              managedBucketGrants:
                description: The IDs of the buckets whose access this object set,
                  and may revoke.
                items:
                  type: string
                type: array
              observedGeneration:
                description: The generation that this status describes; -1 until the
                  object is first handled.
                format: int64
                type: integer
              permissions:
                description: KeyPermissions is what a key may do outside any bucket.
                properties:
                  createBucket:
                    default: false
                    type: boolean
                type: object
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
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
