# Build from the repository's root: docker build -f docker/Dockerfile -t rl-gateway .
FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn -B -q -Dquick -Dmaven.test.skip package
RUN docker/assemble.sh gateway/target/rl-gateway-*.tar.gz /opt/rl-gateway

FROM debian:trixie-slim
COPY --from=build /opt/rl-gateway /opt/rl-gateway
ENV JAVA_HOME=/opt/rl-gateway/jre
ENV RL_GATEWAY_CACHE=/opt/rl-gateway/cache
# Made here because it holds only for these files at these paths. It stays root's, so the gateway cannot change it.
RUN /opt/rl-gateway/bin/rl-gateway prepare && chmod -R a+rX /opt/rl-gateway/cache
USER 10001:10001
EXPOSE 8080 9901
ENTRYPOINT ["/opt/rl-gateway/bin/rl-gateway"]
CMD ["run", "/etc/rl-gateway/gateway.conf"]
