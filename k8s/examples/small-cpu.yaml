# About 12 cores and 20 GB. With no GPU, OpenVINO inside the replicas is faster than a trip to Triton.
triton: {enabled: false}
gateway: {minReplicas: 1, maxReplicas: 2}
settings: {max_streams: 8}
services:
  detection: {minReplicas: 1, maxReplicas: 2}
  tracking: {maxReplicas: 1}
  verification: {maxReplicas: 1}
  depth: {maxReplicas: 1}
  pose: {maxReplicas: 1}
  graph: {maxReplicas: 1}
  awareness: {maxReplicas: 1}
  worker: {minReplicas: 2, maxReplicas: 2}
ray:
  cpuWorkers: {minReplicas: 2, maxReplicas: 2}
