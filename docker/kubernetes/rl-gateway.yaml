# Set the image, the engine's URL, the upstream and trusted-proxies, then: kubectl apply -f rl-gateway.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: rl-gateway
data:
  gateway.conf: |
    listen = "0.0.0.0:8080"
    admin { listen = "0.0.0.0:9901", token = ${?ADMIN_TOKEN} }
    access-log { format = json }
    # An edit of this ConfigMap takes effect when the kubelet delivers it.
    watch = true
    # Load balancers keep sending for a few seconds after a pod is told to stop.
    drain-delay = 10s
    drain-timeout = 20s
    # The addresses of your ingress or load balancer. Without them, all its clients count as one.
    trusted-proxies = []

    engine { type = redis, url = "redis://valkey:6379" }

    buckets.per-ip { key = "$remote_addr", rate = "100/s" }
    locations = [
      { path = "/", upstream = "http://backend:8000", buckets = [per-ip], fail = local, fail-local-share = 0.5 }
    ]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rl-gateway
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: rl-gateway}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: rl-gateway}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9901"
    spec:
      # More than drain-delay and drain-timeout together.
      terminationGracePeriodSeconds: 35
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: rl-gateway}
      containers:
        - name: gateway
          image: rl-gateway:0.1.0
          ports:
            - {name: http, containerPort: 8080}
            - {name: admin, containerPort: 9901}
          env:
            # Without this Secret, the status page and the admin POSTs are closed.
            - name: ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: rl-gateway, key: admin-token, optional: true}
          # The processor limit sets the number of workers, and half the memory limit is the heap.
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {cpu: "2", memory: 512Mi}
          # No probe depends on the engine, so its outage never takes the gateways out of service.
          startupProbe:
            httpGet: {path: /live, port: admin}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /ready, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /live, port: admin}
            periodSeconds: 10
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: configuration, mountPath: /etc/rl-gateway, readOnly: true}
            # Netty unpacks its epoll library here.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: configuration
          configMap: {name: rl-gateway}
        - name: tmp
          emptyDir: {sizeLimit: 16Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: rl-gateway
spec:
  selector: {app.kubernetes.io/name: rl-gateway}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rl-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: rl-gateway}
