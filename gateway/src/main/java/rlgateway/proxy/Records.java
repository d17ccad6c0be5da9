package rlgateway.proxy;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.Decision;
import rlgateway.engine.EngineError;
import rlgateway.observe.RequestRecord;
import rlgateway.proxy.headers.Inbound;
import rlgateway.rules.Outcome;

/** Puts what is known of an exchange into its record, for the log and the metrics. */
final class Records {
    private Records() {}

    /** @param inbound null if the request was refused before it could be read */
    static void request(
            RequestRecord record, HttpServerRequest http, ClientConnection connection, @Nullable Inbound inbound) {
        record.headers = http.headers();
        record.request = inbound == null ? null : inbound.request();
        record.remoteAddress =
                (inbound == null ? connection.peer() : inbound.request().client()).toString();
        // Netty makes this target up in place of a request line that it could not read.
        if (connection.multiplexed()
                || http.decoderResult().isSuccess()
                || !http.uri().equals("/bad-request")) {
            record.method = http.method().name();
            record.target = Objects.requireNonNullElse(http.uri(), "");
            record.protocol = connection.multiplexed()
                    ? "HTTP/2.0"
                    : http.version() == HttpVersion.HTTP_1_0 ? "HTTP/1.0" : "HTTP/1.1";
        }
    }

    static void decision(RequestRecord record, Decision decision, long admissionNanos) {
        record.admissionNanos = decision.outcome() == Outcome.UNPROTECTED ? -1 : admissionNanos;
        record.outcome = decision.outcome();
        record.verdict = decision.verdict();
        record.deniedBy = decision.deniedBy();
        record.serverId = decision.serverId();
        record.engineError =
                decision.engineError() == null ? null : decision.engineError().label();
    }

    /** The enforced rules' error comes first, since it is the one that chose the outcome. */
    static void shadow(RequestRecord record, List<String> deniedBy, @Nullable EngineError error) {
        record.shadowDeniedBy = deniedBy;
        if (error != null && record.engineError == null) {
            record.engineError = error.label();
        }
    }
}
