package rlgateway.soak;

import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.Objects;
import rlgateway.engine.redis.RedisServer;
import rlgateway.testing.Backend;

/** A server that answers as the query asks, with a body made of the request's ID. It can be killed and stalled. */
final class Upstream {
    static final String ECHO = "X-Echo";
    static final int EVENT_BYTES = 40;

    private final Books books;
    private final int port = RedisServer.freePort();
    private volatile long stalledUntil = System.nanoTime();
    private HttpServer server;

    Upstream(Books books) {
        this.books = books;
        start();
    }

    int port() {
        return port;
    }

    void start() {
        server = Soak.VERTX
                .createHttpServer(Backend.options().setPort(port))
                .exceptionHandler(gone -> {})
                .requestHandler(this::serve)
                .listen()
                .await();
    }

    /** Drops every connection where it stands, and refuses new ones. */
    void kill() {
        server.close().await();
    }

    void stall(long millis) {
        stalledUntil = System.nanoTime() + millis * 1_000_000;
    }

    private void serve(HttpServerRequest request) {
        request.exceptionHandler(gone -> {});
        if (request.path().equals("/health")) {
            request.response().end();
            return;
        }
        String id = request.getHeader("X-Request-Id");
        books.arrived(id);
        request.response().putHeader(ECHO, id).exceptionHandler(gone -> {});
        if (request.canUpgradeToWebSocket()) {
            request.toWebSocket()
                    .onSuccess(
                            socket -> socket.exceptionHandler(gone -> {}).textMessageHandler(socket::writeTextMessage));
            return;
        }
        request.body().onSuccess(body -> {
            books.check(
                    Trip.startsBodyOf(id, body.getBytes()) && body.length() == number(request, "sent"),
                    "an upstream got the wrong body",
                    id);
            long delay = Math.max(number(request, "delay"), (stalledUntil - System.nanoTime()) / 1_000_000);
            after(delay, () -> answer(request, id));
        });
    }

    private static void answer(HttpServerRequest request, String id) {
        HttpServerResponse response = request.response();
        String body = Trip.body(id, number(request, "size"));
        if (response.closed()) {
            return;
        }
        response.setStatusCode(Math.max(200, number(request, "status"))).putHeader("X-Used", "7");
        if (number(request, "every") == 0) {
            response.end(body);
        } else {
            response.setChunked(true).putHeader("Content-Type", "text/event-stream");
            stream(response, body, number(request, "every"));
        }
    }

    private static void stream(HttpServerResponse response, String rest, int every) {
        if (response.closed()) {
            return;
        }
        if (rest.length() <= EVENT_BYTES) {
            response.end(rest);
        } else {
            response.write(rest.substring(0, EVENT_BYTES));
            after(every, () -> stream(response, rest.substring(EVENT_BYTES), every));
        }
    }

    private static void after(long millis, Runnable action) {
        if (millis <= 0) {
            action.run();
        } else {
            Soak.VERTX.setTimer(millis, timer -> action.run());
        }
    }

    private static int number(HttpServerRequest request, String name) {
        return Integer.parseInt(Objects.requireNonNullElse(request.getParam(name), "0"));
    }
}
