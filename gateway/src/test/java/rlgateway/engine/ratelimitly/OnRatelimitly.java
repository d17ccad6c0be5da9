package rlgateway.engine.ratelimitly;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.Map;
import rlgateway.responder.Responder;
import rlgateway.testing.Await;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;

/** A whole gateway that finds a responder through its DNS. */
final class OnRatelimitly implements AutoCloseable {
    /** Long enough for an answer on a busy machine. */
    static final String PATIENT = "engine.policy.unit = 650ms\nresolver.timeout = 9s\n";
    /** For tests that wait for failures. They repeat a request until it ends as they expect. */
    static final String HASTY = "engine.policy.unit = 40ms\nresolver.timeout = 200ms\n";

    final RunningGateway gateway;

    private final Responder responder;
    private int requests;

    /** A response, and what the access log says of it. */
    record Seen(Response response, JsonObject line) {
        /** As {@code STATUS VERDICT OUTCOME ENGINE_ERROR}, with a dash for no value. */
        String summary() {
            return "%d %s %s %s"
                    .formatted(
                            response.status(),
                            line.getString("verdict"),
                            line.getString("outcome"),
                            line.getString("engine_error"))
                    .replace("null", "-");
        }
    }

    OnRatelimitly(Responder responder, String hocon) {
        this.responder = responder;
        gateway =
                RunningGateway.start(settings(responder) + hocon, Map.of("RATELIMITLY_AUTH_KEY", responder.keyText()));
    }

    static String settings(Responder responder) {
        return """
                engine { type = ratelimitly, tenant = "%s" }
                resolver.servers = ["127.0.0.1:%d"]
                """.formatted(responder.tenant(), responder.dns().address().getPort());
    }

    Seen get(String path, String... headers) {
        String target = path + (path.contains("?") ? "&" : "?") + "n=" + ++requests;
        return new Seen(gateway.get(target, headers), gateway.logOf(target));
    }

    void awaitSummary(String path, String summary) {
        Await.until(path + " ends as " + summary, () -> get(path).summary().equals(summary));
    }

    @Override
    public void close() {
        gateway.close();
        assertThat(gateway.diagnostics() + gateway.logLines())
                .doesNotContain(responder.keyText().substring(30, 60));
    }
}
