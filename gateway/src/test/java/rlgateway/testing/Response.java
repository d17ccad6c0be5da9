package rlgateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.MultiMap;
import io.vertx.core.json.JsonObject;

/**
 * An HTTP/1 response as it came off the wire.
 *
 * @param complete false if the connection ended before the body did
 */
@SuppressWarnings("ArrayRecordComponent") // Responses are never compared.
public record Response(
        int status, String statusLine, MultiMap headers, byte[] bytes, MultiMap trailers, boolean complete) {
    public String header(String name) {
        return headers.get(name);
    }

    public String body() {
        return new String(bytes, UTF_8);
    }

    public JsonObject json() {
        return new JsonObject(body());
    }
}
