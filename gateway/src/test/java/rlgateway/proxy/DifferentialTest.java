package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rlgateway.testing.Backend;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Streams;
import rlgateway.testing.Wire;

/** The same requests, directly and through the gateway: both ends must see the same, but for what a proxy adds. */
class DifferentialTest {
    private static final Set<String> OF_THE_HOP = Set.of("connection", "transfer-encoding", "content-length", "host");
    private static final Set<String> ADDED =
            Set.of("x-forwarded-for", "x-forwarded-proto", "x-forwarded-host", "x-request-id", "date");
    private static final int REQUESTS = 150;

    private record Message(
            String start, Map<String, List<String>> headers, int size, int hash, Map<String, List<String>> trailers) {}

    @SuppressWarnings("ArrayRecordComponent") // Probes are never compared.
    private record Probe(String method, String target, String body, boolean chunked, String... headers) {}

    private final BlockingQueue<Message> received = new LinkedBlockingQueue<>();

    @AutoClose
    private final Backend backend = new Backend(request -> request.body().onSuccess(body -> {
        received.add(message(
                request.method() + " " + request.authority() + " " + request.uri(),
                request.headers(),
                body.getBytes(),
                MultiMap.caseInsensitiveMultiMap()));
        answer(request, new Random(Long.parseLong(request.getHeader("x-seed"))));
    }));

    private static <T> T any(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String text(Random random) {
        return "0123456789abcdef".repeat(any(random, List.of(0, 1, 500, 20_000)));
    }

    private static void answer(HttpServerRequest request, Random random) {
        int status = any(random, List.of(200, 200, 201, 204, 206, 301, 304, 404, 418, 429, 500, 503, 599));
        HttpServerResponse response = request.response().setStatusCode(status);
        response.headers()
                .add("set-cookie", "a=1")
                .add("etag", "\"x\"")
                .add("set-cookie", "b=2; Expires=Mon, 02 Mar 2026 10:00:00 GMT")
                .add("x-empty", "");
        response.putHeader("cache-control", any(random, List.of("no-store", "public, max-age=\"1\"")));
        String body = text(random);
        if (status == 204 || status == 304 || request.method().equals(HttpMethod.HEAD)) {
            response.end();
        } else if (random.nextBoolean()) {
            response.end(body);
        } else {
            response.setChunked(true).write("first");
            if (random.nextBoolean()) {
                response.putTrailer("x-checksum", "1");
            }
            response.end(body);
        }
    }

    private static Probe probe(int seed) {
        Random random = new Random(seed);
        random.nextLong();
        String method = any(random, List.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "PROPFIND"));
        String target = any(random, List.of("/", "/a%2Fb/", "//a//b", "/a;v=1/B", "/%E2%82%AC", "/a:b@c,d"))
                + any(random, List.of("", "?", "?a=1&a=2", "?q=%zz+%20;x", "?u=http://a/../b"));
        String header = any(
                random,
                List.of(
                        "accept-encoding: gzip",
                        "range: bytes=0-1",
                        "x_under: 1",
                        "cookie: a=1; b=2",
                        "authorization: Basic eDp5",
                        "x-latin: caf\u00e9"));
        String body = method.equals("HEAD") || random.nextInt(3) == 0 ? "" : text(random);
        return new Probe(
                method,
                target,
                body,
                !body.isEmpty() && random.nextBoolean(),
                "x-seed: " + random.nextLong(),
                "x-twice: 1",
                header,
                "x-twice: 2");
    }

    private static Message message(String start, MultiMap headers, byte[] body, MultiMap trailers) {
        return new Message(start, comparable(headers), body.length, Arrays.hashCode(body), comparable(trailers));
    }

    private static Map<String, List<String>> comparable(MultiMap fields) {
        Map<String, List<String>> byName = new TreeMap<>();
        fields.names().forEach(name -> byName.put(name.toLowerCase(Locale.ROOT), fields.getAll(name)));
        byName.keySet().removeIf(name -> OF_THE_HOP.contains(name) || ADDED.contains(name) || name.startsWith(":"));
        return byName;
    }

    private static Response overHttp1(Wire wire, Probe probe) throws IOException {
        List<String> headers = new ArrayList<>(List.of(probe.headers));
        if (probe.chunked) {
            headers.add("Transfer-Encoding: chunked");
        } else if (!probe.body.isEmpty()) {
            headers.add("Content-Length: " + probe.body.length());
        }
        wire.request(probe.method, probe.target, headers.toArray(String[]::new))
                .send(probe.chunked ? "%x\r\n%s\r\n0\r\n\r\n".formatted(probe.body.length(), probe.body) : probe.body);
        return probe.method.equals("HEAD") ? wire.head() : wire.response();
    }

    private static Response overHttp2(Streams streams, Probe probe) {
        if (!probe.chunked) {
            return streams.send(probe.method, probe.target, probe.body, probe.headers);
        }
        HttpClientRequest request =
                streams.open(probe.method, probe.target, probe.headers).setChunked(true);
        Future<Response> response = Streams.responseTo(request);
        request.write(probe.body);
        request.end();
        return Streams.await(response);
    }

    /** For each request, what the backend got and then what the client got. All share one connection. */
    private List<Message> conversation(int port, boolean http2) throws IOException {
        List<Message> messages = new ArrayList<>();
        try (Wire wire = Wire.connect(port, "127.0.0.1");
                Streams streams = new Streams(port)) {
            for (int seed = 0; seed < REQUESTS; seed++) {
                Response response = http2 ? overHttp2(streams, probe(seed)) : overHttp1(wire, probe(seed));
                assertThat(response.complete()).isTrue();
                assertThat(received)
                        .as("request %d, answered with %s", seed, response.status())
                        .hasSize(1);
                messages.add(received.remove());
                messages.add(message(
                        response.status() + response.statusLine(),
                        response.headers(),
                        response.bytes(),
                        response.trailers()));
            }
        }
        return messages;
    }

    @ParameterizedTest
    @CsvSource({"false, http", "false, h2c", "true, http", "true, h2c"})
    void theGatewayChangesNothing(boolean http2, String scheme) throws IOException {
        List<Message> direct = conversation(backend.port(), http2);
        try (RunningGateway gateway =
                RunningGateway.start("locations = [ { path = \"/\", upstream = \"%s://127.0.0.1:%d\" } ]"
                        .formatted(scheme, backend.port()))) {
            List<Message> proxied = conversation(gateway.port(), http2);
            for (int at = 0; at < direct.size(); at++) {
                assertThat(proxied.get(at))
                        .as("request %d: %s", at / 2, direct.get(at & ~1).start)
                        .isEqualTo(direct.get(at));
            }
            gateway.awaitAtRest();
        }
    }
}
