package rlgateway.app.admin;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Events;
import rlgateway.rules.settings.AdminSettings;
import rlgateway.rules.settings.Secret;

/** What each admin path does. */
final class AdminPaths implements AutoCloseable {
    /** Room for the longest key that a header can hold, URL-encoded. */
    private static final int MAX_BODY_BYTES = 128 * 1024;

    private static final String DEFAULT_LEVEL_SECONDS = "300";
    private static final int MAX_LEVEL_SECONDS = 3600;

    private final Vertx vertx;
    private final Administered gateway;
    private final Instruments instruments;
    private final Events events;
    private final Gate gate;
    private final Warmer warmer;
    private final Readings readings;
    private final Status status;
    private @Nullable Exposition exposition;

    AdminPaths(Vertx vertx, Administered gateway, Instruments instruments, boolean onLoopback) {
        this.vertx = vertx;
        this.gateway = gateway;
        this.instruments = instruments;
        this.events = instruments.diagnostics();
        this.gate = new Gate(onLoopback, this::token, events);
        this.warmer = new Warmer(gateway);
        this.readings = new Readings(gateway, instruments, warmer);
        this.status = new Status(gateway, instruments, readings);
    }

    /** Call once. The port has one event loop, so its timer and its handlers share a thread. */
    Router router() {
        vertx.setPeriodic(1000, timer -> status.everySecond());

        Router router = Router.router(vertx);
        router.route().handler(AdminPaths::protect).failureHandler(context -> fail(context, context.statusCode()));
        get(router, "/live").handler(context -> text(context, 200, "live\n"));
        get(router, "/ready").handler(this::ready);
        get(router, "/warm").handler(context -> answer(context, warmer.warm(), 503));
        get(router, "/metrics").handler(this::metrics);
        get(router, "/").handler(gate::status).handler(StatusPage::send);
        get(router, "/status").handler(gate::status).handler(context -> json(context, 200, status.json()));
        post(router, "/reload", 422, arguments -> reload());
        post(router, "/reset", 503, new Resetter(gateway, events)::reset, "bucket", "key", "address");
        post(router, "/log-level", 400, this::changeLevel, "level", "seconds");
        for (int code : new int[] {400, 404, 405}) {
            router.errorHandler(code, context -> fail(context, code));
        }
        return router;
    }

    private static Route get(Router router, String path) {
        return router.route(path).method(HttpMethod.GET).method(HttpMethod.HEAD);
    }

    private void post(
            Router router,
            String path,
            int unlessOk,
            Function<Arguments, Future<JsonObject>> command,
            String... known) {
        router.post(path)
                .handler(gate::commands)
                .handler(context -> answer(
                        context,
                        body(context)
                                .compose(body -> command.apply(
                                        new Arguments(context.request().query(), body, known))),
                        unlessOk));
    }

    /** Not Vert.x's BodyHandler, which decodes as a form whatever curl sends, and refuses a long JSON body as one. */
    private static Future<String> body(RoutingContext context) {
        String length = context.request().getHeader("Content-Length");
        if (context.request().headers().contains("Transfer-Encoding")) {
            throw new AdminException(411, "Send the body with a Content-Length.");
        }
        if (length != null && Long.parseLong(length.trim()) > MAX_BODY_BYTES) {
            throw new AdminException(413, "The body is larger than " + MAX_BODY_BYTES + " bytes.");
        }
        return context.request().body().map(Object::toString);
    }

    private @Nullable Secret token() {
        AdminSettings settings = gateway.configuration().admin();
        return settings == null ? null : settings.token();
    }

    private static void protect(RoutingContext context) {
        context.response().putHeader("Cache-Control", "no-store").putHeader("X-Content-Type-Options", "nosniff");
        context.next();
    }

    private void ready(RoutingContext context) {
        if (gateway.ready()) {
            text(context, 200, "ready\n");
        } else {
            text(context, 503, gateway.draining() ? "draining\n" : "starting\n");
        }
    }

    private void metrics(RoutingContext context) {
        // Off the event loop, so that a large scrape never holds up a probe.
        vertx.executeBlocking(this::scrape, false)
                .onFailure(context::fail)
                .onSuccess(text -> context.response()
                        .putHeader("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
                        .end(text));
    }

    private synchronized String scrape() {
        if (exposition == null) {
            exposition = new Exposition(gateway, instruments, readings);
        }
        return exposition.scrape();
    }

    private Future<JsonObject> reload() {
        // A reload waits for futures, which Vert.x forbids on any thread of its own.
        return Future.fromCompletionStage(CompletableFuture.supplyAsync(
                        gateway::reload, task -> new Thread(task, "rl-admin-reload").start()))
                .map(Status::outcomeOfReload);
    }

    private Future<JsonObject> changeLevel(Arguments arguments) {
        String name = arguments.one("level", "debug").toLowerCase(Locale.ROOT);
        Events.Level level = Stream.of(Events.Level.values())
                .filter(candidate -> candidate.name().equalsIgnoreCase(name))
                .findAny()
                .orElseThrow(() -> new AdminException(400, "level must be debug, info, warn or error."));
        String given = arguments.one("seconds", DEFAULT_LEVEL_SECONDS);
        int seconds = given.matches("[0-9]{1,9}") ? Integer.parseInt(given) : -1;
        if (seconds < 0 || seconds > MAX_LEVEL_SECONDS) {
            throw new AdminException(400, "seconds must be a whole number from 0 to " + MAX_LEVEL_SECONDS + ".");
        }
        String coming =
                seconds > 0 ? name : gateway.configuration().logLevel().name().toLowerCase(Locale.ROOT);
        events.info("log_level_changed", "level", coming, "seconds", seconds);
        instruments.diagnostics().setLevelFor(level, Duration.ofSeconds(seconds));
        return Future.succeededFuture(JsonObject.of("ok", true, "level", coming, "seconds", seconds));
    }

    /** Moves back to this thread, since workers complete some of the results. */
    private void answer(RoutingContext context, Future<JsonObject> result, int unlessOk) {
        Future.fromCompletionStage(result.toCompletionStage(), vertx.getOrCreateContext())
                .onFailure(context::fail)
                .onSuccess(body -> json(context, body.getBoolean("ok") ? 200 : unlessOk, body));
    }

    private void fail(RoutingContext context, int code) {
        Throwable cause = context.failure();
        if (context.response().ended() || context.response().closed()) {
            return;
        }
        if (cause instanceof AdminException refusal) {
            error(context, refusal.status, Objects.requireNonNull(refusal.getMessage()));
        } else if (code == 404) {
            error(
                    context,
                    code,
                    "The paths are /, /status, /live, /ready, /warm, /metrics, /reload, /reset, /log-level.");
        } else if (code == 405) {
            error(context, code, "/reload, /reset and /log-level take POST; the other paths take GET.");
        } else if (code < 500 || cause == null) {
            error(context, 400, "The request is malformed.");
        } else {
            Object where = Stream.of(cause.getStackTrace()).limit(3).toList();
            events.error("internal_fault", "fault", cause.getClass().getName(), "at", where);
            error(context, 500, "An internal fault; see the gateway's diagnostics.");
        }
    }

    private static void error(RoutingContext context, int code, String message) {
        json(context, code, JsonObject.of("ok", false, "errors", List.of(message)));
    }

    private static void json(RoutingContext context, int code, JsonObject body) {
        respond(context, code, "application/json").end(body.encode() + "\n");
    }

    private static void text(RoutingContext context, int code, String body) {
        respond(context, code, "text/plain").end(body);
    }

    private static HttpServerResponse respond(RoutingContext context, int code, String type) {
        return context.response().setStatusCode(code).putHeader("Content-Type", type);
    }

    @Override
    public synchronized void close() {
        if (exposition != null) {
            exposition.close();
        }
    }
}
