package rlgateway.testing;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Talks to an admin port on loopback. */
public record AdminClient(int port) {
    public static final String TOKEN = "planted-admin-token";
    /** The line that opens the port. */
    public static final String SETTING = "admin { listen = \"127.0.0.1:0\", token = \"" + TOKEN + "\" }\n";

    public static AdminClient of(RunningGateway gateway) {
        return new AdminClient(gateway.gateway().adminAddress().port());
    }

    /** @param body ASCII */
    public Response send(String method, String target, String body, String... headers) {
        boolean hasHost = Arrays.stream(headers).anyMatch(line -> line.startsWith("Host:"));
        String[] lines = Stream.of(
                        Stream.of(headers),
                        Stream.of("Content-Length: " + body.length()),
                        hasHost ? Stream.<String>of() : Stream.of("Host: 127.0.0.1:" + port))
                .flatMap(part -> part)
                .toArray(String[]::new);
        try (Wire wire = Wire.connect(port, "127.0.0.1")) {
            return wire.request(method, target, lines).send(body).response();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public Response get(String target, String... headers) {
        return send("GET", target, "", headers);
    }

    /** With the token. */
    public Response post(String target, String body) {
        return send("POST", target, body, "Authorization: Bearer " + TOKEN);
    }

    public JsonObject status() {
        return get("/status").json();
    }

    /** Each series, spelt as in the scrape, with its value. */
    public Map<String, Double> metrics() {
        Map<String, Double> series = new TreeMap<>();
        get("/metrics").body().lines().filter(line -> !line.startsWith("#")).forEach(line -> {
            int space = line.lastIndexOf(' ');
            series.put(line.substring(0, space), Double.valueOf(line.substring(space + 1)));
        });
        return series;
    }

    /** A request is counted just after its response has gone out. */
    public void awaitMetric(String series, double value) {
        Await.until(
                series + " is " + value,
                () -> Double.valueOf(value).equals(metrics().get(series)));
    }
}
