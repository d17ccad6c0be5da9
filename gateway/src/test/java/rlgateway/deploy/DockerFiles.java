package rlgateway.deploy;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/** The files under {@code docker/}. */
final class DockerFiles {
    private DockerFiles() {}

    static Path path(String name) {
        return Path.of("../docker", name).toAbsolutePath().normalize();
    }

    static String text(String name) throws IOException {
        return Files.readString(path(name));
    }

    @SuppressWarnings("unchecked") // Each document is a mapping.
    static List<JsonObject> yaml(String name) throws IOException {
        List<JsonObject> documents = new ArrayList<>();
        new Yaml()
                .loadAll(text(name))
                .forEach(document -> documents.add(new JsonObject((Map<String, Object>) document)));
        return documents;
    }
}
