{{- range list "gateway" "ray" "triton" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{ include "skyaid.metadata" (list $ .) }}
spec:
  selector: {matchLabels: {{ include "skyaid.labels" (list $ .) }}}
  {{- if eq . "ray" }}
  minAvailable: 2 # a RayCluster has no scale from which a maximum could be counted
  {{- else }}
  maxUnavailable: 1
  {{- end }}
{{- end }}

{{- if .Values.networkPolicies }}
{{- $callers := dict "redis" (list 6379 "gateway" "ray") "ray-redis" (list 6379 "ray") "triton" (list 8001 "ray") "storage" (list 8333 "gateway" "ray") "ray" (list 8000 "gateway") }}
{{- range $component, $allowed := $callers }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{ include "skyaid.metadata" (list $ $component) }}
spec:
  podSelector: {matchLabels: {{ include "skyaid.labels" (list $ $component) }}}
  ingress:
    - ports: [{port: {{ first $allowed }}}]
      from:
        {{- range rest $allowed }}
        - podSelector: {matchLabels: {{ include "skyaid.labels" (list $ .) }}}
        {{- end }}
    {{- if eq $component "ray" }}
    - from: [{podSelector: {matchLabels: {{ include "skyaid.labels" (list $ "ray") }}}}]
    - ports: [{port: 8265}, {port: 8000}]
      # The operator has this label whether Helm or Kustomize installed it.
      from: [{namespaceSelector: {}, podSelector: {matchLabels: {app.kubernetes.io/component: kuberay-operator}}}]
    {{- end }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{ include "skyaid.metadata" (list . "gateway") }}
spec:
  podSelector: {matchLabels: {{ include "skyaid.labels" (list . "gateway") }}}
  ingress:
    - ports: [{port: 8000}, {port: 9000}]
      from: {{ toJson .Values.gateway.allowFrom }}
{{- end }}
