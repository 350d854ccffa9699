image:
  cpu: skyaid:0.1.0 # build deploy/Dockerfile, and push it where the cluster can pull it
  cuda: skyaid-cuda:0.1.0
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret of your own. By default the chart makes one, and keeps it across upgrades. Its keys:
#   SKYAID_TOKEN, REDIS_PASSWORD, RAY_REDIS_PASSWORD
#   SKYAID_REDIS_URL, unless redis.enabled
#   AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, unless storage.serviceAccount grants access
existingSecret: ""

# Any of: mode, every_frame, min_score, models, threads, stream_hosts, retention_days, max_job_gb, max_open_jobs,
# max_streams.
settings:
  threads: 2 # for each replica of detection; keep it near its cpus
  max_streams: 64

# Each also takes gpus (a share of one, from 0 to 1), maxBatch, targetLoad, upscaleDelayS and downscaleDelayS.
services:
  detection: {minReplicas: 1, maxReplicas: 8, cpus: 2}
  tracking: {minReplicas: 1, maxReplicas: 4, cpus: 0.5}
  verification: {minReplicas: 1, maxReplicas: 4, cpus: 0.5}
  depth: {minReplicas: 1, maxReplicas: 2, cpus: 0.25}
  pose: {minReplicas: 1, maxReplicas: 4, cpus: 0.5}
  graph: {minReplicas: 1, maxReplicas: 2, cpus: 0.25}
  awareness: {minReplicas: 1, maxReplicas: 2, cpus: 0.25}
  worker: {minReplicas: 2, maxReplicas: 8, cpus: 1} # decodes live streams, and commits results

ray:
  version: "2.61.0"
  head:
    resources: {requests: {cpu: "1", memory: 3Gi}, limits: {memory: 3Gi}}
  cpuWorkers:
    minReplicas: 2
    maxReplicas: 8
    resources: {requests: {cpu: "4", memory: 6Gi}, limits: {cpu: "4", memory: 6Gi}}
    nodeSelector: {}
    tolerations: []
  gpuWorkers: # for services that have a share of a GPU themselves, and do not use Triton
    minReplicas: 0
    maxReplicas: 0
    resources: {requests: {cpu: "8", memory: 16Gi}, limits: {cpu: "8", memory: 16Gi, nvidia.com/gpu: 1}}
    nodeSelector: {}
    tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]

gateway:
  minReplicas: 2
  maxReplicas: 8
  resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {memory: 2Gi}}
  serviceType: ClusterIP
  tlsSecret: "" # of type kubernetes.io/tls, for both ports
  allowFrom: [] # NetworkPolicy peers; none is anyone who has the token

triton:
  enabled: true
  image: nvcr.io/nvidia/tritonserver:24.10-py3
  replicas: 1
  gpus: 0
  shmSize: 1Gi
  volume: 5Gi # keeps earlier releases' models, which run on during an upgrade
  resources: {requests: {cpu: "4", memory: 4Gi}, limits: {memory: 8Gi}}
  nodeSelector: {}
  tolerations: []

redis: # Ray's fault tolerance always gets a second one of its own
  enabled: true
  image: valkey/valkey:8.1.4
  volume: 10Gi
  resources: {requests: {cpu: 500m, memory: 2Gi}, limits: {memory: 4Gi}}

storage:
  url: s3://skyaid
  endpoint: "" # for an outside store that is not AWS
  region: us-east-1
  serviceAccount: ""
  bundled: # one SeaweedFS pod; turn it off to use an outside store
    enabled: true
    image: chrislusf/seaweedfs:4.18
    volume: 200Gi
    resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 4Gi}}

storageClass: ""
networkPolicies: true

monitoring: # needs the Prometheus operator's CRDs
  enabled: false
  labels: {}
