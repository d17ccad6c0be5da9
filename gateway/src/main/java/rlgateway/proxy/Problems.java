package rlgateway.proxy;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The {@code application/problem+json} bodies of the gateway's own answers. One for each worker. */
final class Problems {
    static final CharSequence CONTENT_TYPE = HttpHeaders.createOptimized("application/problem+json");

    private static final String QUOTA_EXCEEDED = "https://iana.org/assignments/http-problem-types#quota-exceeded";
    private static final String NO_DECISION = "urn:rl-gateway:no-decision";

    /** Bodies differ by configured names alone, but a client can choose among their combinations. */
    private static final int MAX_KEPT = 1024;

    private record Problem(String type, int status, String detail, List<String> rules) {}

    private final Map<Problem, Buffer> encoded = new HashMap<>();

    Buffer denial(int status, List<String> rules) {
        return body(new Problem(QUOTA_EXCEEDED, status, "A limit denied this request.", rules));
    }

    Buffer noDecision(int status) {
        return body(new Problem(NO_DECISION, status, "The limiter could not decide on this request.", List.of()));
    }

    Buffer error(int status, String reason) {
        return body(new Problem("about:blank", status, reason, List.of()));
    }

    private Buffer body(Problem problem) {
        if (encoded.size() == MAX_KEPT) {
            encoded.clear();
        }
        return encoded.computeIfAbsent(problem, Problems::encode);
    }

    private static Buffer encode(Problem problem) {
        JsonObject json = new JsonObject()
                .put("type", problem.type)
                .put("title", HttpResponseStatus.valueOf(problem.status).reasonPhrase())
                .put("status", problem.status)
                .put("detail", problem.detail);
        if (!problem.rules.isEmpty()) {
            json.put("violated-policies", new JsonArray(problem.rules));
        }
        return json.toBuffer().appendString("\n");
    }
}
