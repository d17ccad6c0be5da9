package rlgateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.pointer.JsonPointer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.config.ConfigLoader;
import rlgateway.rules.settings.Configuration;
import rlgateway.testing.Tool;

/** Checks the deployment files as far as that goes without a container engine, a cluster or a running systemd. */
class ManifestsTest {
    @TempDir
    Path folder;

    private static Object at(JsonObject document, String pointer) {
        Object value = JsonPointer.from(pointer).queryJson(document);
        assertThat(value).as(pointer).isNotNull();
        return value;
    }

    private static Configuration load(Path file, Map<String, String> environment) throws Exception {
        ConfigLoader.Loaded loaded = ConfigLoader.load(file, environment);
        assertThat(loaded.warnings()).isEmpty();
        return loaded.configuration();
    }

    private static Duration longestDrain(Configuration configuration) {
        return configuration.limits().drainDelay().plus(configuration.limits().drainTimeout());
    }

    @Test
    void composeAcceptsItsFileWhichFitsTheGatewaysConfiguration() throws Exception {
        ProcessBuilder compose = new ProcessBuilder(
                "docker-compose", "-f", DockerFiles.path("compose.yaml").toString(), "config", "-q");
        compose.environment().put("ADMIN_TOKEN", "token");
        assertThat(Tool.run(compose)).isEmpty();

        Configuration configuration = load(DockerFiles.path("gateway.conf"), Map.of("ADMIN_TOKEN", "token"));
        JsonObject services = DockerFiles.yaml("compose.yaml").get(0).getJsonObject("services");
        assertThat(services.fieldNames())
                .contains(configuration.upstreams().get(0).servers().get(0).host());
        for (String name : services.fieldNames()) {
            JsonObject service = services.getJsonObject(name);
            assertThat(service.getJsonArray("ports", JsonArray.of()))
                    .allMatch(port -> port.toString().startsWith("127.0.0.1:"));
            service.getJsonArray("volumes", JsonArray.of())
                    .forEach(volume -> assertThat(
                                    DockerFiles.path(volume.toString().replaceFirst(":.*", "")))
                            .exists());
        }
        int adminPort = configuration.admin().listen().port();
        assertThat((JsonArray) at(
                        DockerFiles.yaml("prometheus/prometheus.yml").get(0),
                        "/scrape_configs/0/static_configs/0/targets"))
                .containsExactlyElementsOf(services.fieldNames().stream()
                        .filter(name -> name.startsWith("gateway"))
                        .map(name -> name + ":" + adminPort)
                        .toList());
        assertThat(Duration.parse("PT" + at(services, "/gateway-a/stop_grace_period")))
                .isGreaterThan(longestDrain(configuration));
    }

    @Test
    void kubernetesProbesPortsAndGracePeriodFitTheConfiguration() throws Exception {
        Map<String, JsonObject> byKind = DockerFiles.yaml("kubernetes/rl-gateway.yaml").stream()
                .collect(Collectors.toMap(document -> document.getString("kind"), document -> document));
        String hocon = (String) at(byKind.get("ConfigMap"), "/data/gateway.conf");
        Configuration configuration = load(Files.writeString(folder.resolve("gateway.conf"), hocon), Map.of());
        JsonObject pod = (JsonObject) at(byKind.get("Deployment"), "/spec/template");
        JsonObject container = (JsonObject) at(pod, "/spec/containers/0");

        assertThat(container.getJsonArray("ports"))
                .containsExactly(
                        JsonObject.of(
                                "name",
                                "http",
                                "containerPort",
                                configuration.listeners().get(0).address().port()),
                        JsonObject.of(
                                "name",
                                "admin",
                                "containerPort",
                                configuration.admin().listen().port()));
        assertThat(at(container, "/readinessProbe/httpGet"))
                .isEqualTo(JsonObject.of("path", "/ready", "port", "admin"));
        assertThat(at(container, "/livenessProbe/httpGet")).isEqualTo(JsonObject.of("path", "/live", "port", "admin"));
        assertThat(Duration.ofSeconds((int) at(pod, "/spec/terminationGracePeriodSeconds")))
                .isGreaterThan(longestDrain(configuration));
        assertThat(configuration.limits().drainDelay().toSeconds())
                .isGreaterThan((int) at(container, "/readinessProbe/periodSeconds")
                        * (long) (int) at(container, "/readinessProbe/failureThreshold"));
        assertThat(List.of(
                        at(byKind.get("Deployment"), "/spec/selector/matchLabels"),
                        at(byKind.get("Service"), "/spec/selector"),
                        at(byKind.get("PodDisruptionBudget"), "/spec/selector/matchLabels")))
                .containsOnly(at(pod, "/metadata/labels"));
        assertThat(DockerFiles.text("Dockerfile"))
                .contains(at(container, "/volumeMounts/0/mountPath") + "/gateway.conf");
    }

    @Test
    void systemdAcceptsTheUnitAndFindsItHardened() throws Exception {
        String launcher = Path.of("bin/rl-gateway").toAbsolutePath().toString();
        Path unit = Files.writeString(
                folder.resolve("rl-gateway.service"),
                DockerFiles.text("systemd/rl-gateway.service")
                        .replace("/opt/rl-gateway/bin/rl-gateway", '"' + launcher + '"'));

        assertThat(Tool.run("systemd-analyze", "verify", unit.toString())).doesNotContain("rl-gateway.service");
        // An exposure of at most 2.0 on its scale of 10.
        Tool.run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit.toString());
    }
}
