# Inference on two GPUs behind Triton, with footage in an outside bucket.
existingSecret: skyaid-secrets
storage:
  url: s3://footage/skyaid
  bundled: {enabled: false}
settings: {threads: 4, max_streams: 200, retention_days: 90}
triton:
  replicas: 2
  gpus: 1
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
services:
  detection: {minReplicas: 2, maxReplicas: 24, cpus: 2}
  worker: {minReplicas: 4, maxReplicas: 40}
ray:
  cpuWorkers: {minReplicas: 4, maxReplicas: 30}
gateway: {serviceType: LoadBalancer, tlsSecret: skyaid-tls}
monitoring: {enabled: true}
