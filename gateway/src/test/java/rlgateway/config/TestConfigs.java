package rlgateway.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import rlgateway.rules.Hosts;
import rlgateway.rules.IpAddress;
import rlgateway.rules.Refusal;
import rlgateway.rules.Request;
import rlgateway.rules.Target;
import rlgateway.rules.settings.Configuration;

/** Loads a configuration that a test writes inline. */
public final class TestConfigs {
    private TestConfigs() {}

    /** Saves the text as {@code gateway.conf} in the folder, and loads it with an empty environment. */
    public static Configuration load(Path folder, String hocon) throws IOException, InvalidConfiguration {
        return ConfigLoader.load(Files.writeString(folder.resolve("gateway.conf"), hocon), Map.of())
                .configuration();
    }

    /** A request from 192.0.2.1 for example.test, with headers as {@code Name: value}, not yet matched. */
    public static Request request(Configuration configuration, String method, String target, String... headers)
            throws Refusal {
        List<Map.Entry<String, String>> lines = Stream.of(headers)
                .map(line -> line.split(": ?", 2))
                .map(parts -> Map.entry(parts[0], parts[1]))
                .toList();
        String host = lines.stream()
                .filter(line -> line.getKey().equals("Host"))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse("example.test");
        return new Request(
                method,
                "http",
                Hosts.nameOf(host),
                Target.parse(target),
                lines,
                IpAddress.parse("192.0.2.1"),
                configuration.addressing());
    }
}
