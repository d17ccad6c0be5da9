# Traefik, dynamic part, keyed on X-Api-Key.
http:
  routers:
    all:
      rule: "PathPrefix(`/`)"
      middlewares: [limit]
      service: origin
  middlewares:
    limit:
      rateLimit:
        average: @LIMIT@
        burst: @LIMIT@
        period: 1m
        sourceCriterion:
          requestHeaderName: X-Api-Key
        redis:
          endpoints: ["127.0.0.1:@REDIS@"]
          poolSize: 128
  services:
    origin:
      loadBalancer:
        servers:
          - url: "http://127.0.0.1:@UPSTREAM@"
