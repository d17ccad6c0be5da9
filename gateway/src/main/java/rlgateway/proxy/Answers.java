package rlgateway.proxy;

import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import java.util.Objects;
import rlgateway.admission.Decision;
import rlgateway.admission.Ticket;
import rlgateway.proxy.headers.HeaderSettings;
import rlgateway.rules.Location;
import rlgateway.rules.Outcome;
import rlgateway.rules.Reply;
import rlgateway.rules.Request;

/** The responses that the gateway makes itself. Each ends its exchange. */
final class Answers {
    private static final Buffer EMPTY = Buffer.buffer(0);

    private Answers() {}

    static void error(Exchange exchange, int status, String reason) {
        if (status == 401) {
            exchange.response().headers().set("WWW-Authenticate", "Bearer");
        }
        problem(
                exchange,
                status,
                Grpc.statusFor(status),
                reason,
                exchange.worker().problems().error(status, reason));
    }

    /** A denial, or a fail-close. */
    static void notAdmitted(Exchange exchange, Request request, Location location, Decision decision) {
        MultiMap headers =
                exchange.response().headers().add(HttpHeaders.RETRY_AFTER, Long.toString(decision.retryAfterSeconds()));
        Problems problems = exchange.worker().problems();
        if (decision.deniedBy().isEmpty()) {
            int status = location.protection().failStatus();
            problem(
                    exchange,
                    status,
                    Grpc.UNAVAILABLE,
                    "The limiter could not decide on this request.",
                    problems.noDecision(status));
            return;
        }
        Reply deny = location.presentation().deny();
        HeaderSettings.apply(deny.headers(), request, headers);
        if (deny.body() != null && !exchange.grpc()) {
            send(exchange, deny.status(), ReplyBodies.render(deny.body(), request, headers));
        } else {
            String message = exchange.grpc() ? "Denied by " + String.join(", ", decision.deniedBy()) : "";
            problem(
                    exchange,
                    deny.status(),
                    Grpc.RESOURCE_EXHAUSTED,
                    message,
                    problems.denial(deny.status(), decision.deniedBy()));
        }
    }

    static void respond(Exchange exchange, Request request, Reply reply, Ticket ticket) {
        MultiMap headers = exchange.response().headers();
        HeaderSettings.apply(reply.headers(), request, headers);
        exchange.markSent();
        ticket.responded(reply.status(), name -> Objects.requireNonNullElse(headers.get(name), ""));
        if (exchange.grpc() && reply.status() >= 400) {
            error(exchange, reply.status(), "The gateway refuses this call.");
        } else {
            send(
                    exchange,
                    reply.status(),
                    reply.body() == null ? EMPTY : ReplyBodies.render(reply.body(), request, headers));
        }
    }

    /** A CORS preflight, or an OPTIONS for the whole server. */
    static void options(Exchange exchange) {
        exchange.record().outcome = Outcome.UNPROTECTED;
        send(exchange, 204, EMPTY);
    }

    private static void problem(Exchange exchange, int status, String grpcStatus, String grpcMessage, Buffer body) {
        if (exchange.grpc()) {
            Grpc.answer(exchange.response(), grpcStatus, grpcMessage);
            send(exchange, 200, EMPTY);
        } else {
            exchange.response().headers().set(HttpHeaders.CONTENT_TYPE, Problems.CONTENT_TYPE);
            send(exchange, status, body);
        }
    }

    private static void send(Exchange exchange, int status, Buffer body) {
        HttpServerResponse response = exchange.response().setStatusCode(status);
        exchange.completeHead();
        boolean head = exchange.http().method().equals(HttpMethod.HEAD);
        if (head && status != 204) {
            response.headers().set(HttpHeaders.CONTENT_LENGTH, Integer.toString(body.length()));
        }
        exchange.end(head || status == 204 || status == 304 || body.length() == 0 ? null : body);
    }
}
