package rlgateway.proxy;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.proxy.handler.ProxyHandler;
import io.vertx.httpproxy.Body;
import io.vertx.httpproxy.HttpProxy;
import io.vertx.httpproxy.ProxyContext;
import io.vertx.httpproxy.ProxyInterceptor;
import io.vertx.httpproxy.ProxyOptions;
import io.vertx.httpproxy.ProxyResponse;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rlgateway.proxy.loop.VertxInternals;

/**
 * Sends admitted requests through Vert.x Web Proxy. Its hooks leave the choice of connection, the headers and the
 * writing of the response to us, because its own ways with them are wrong for a general proxy.
 */
final class WebProxy implements ProxyInterceptor {
    /** One attempt at one request. */
    interface Call {
        /** With its target and headers set. */
        HttpClientRequest upstreamRequest();

        @Nullable
        Upload body();

        /** The head has come; the body is paused. */
        void responded(HttpClientResponse response);

        void failed(HttpClientRequest request, Throwable cause);
    }

    private static final String CALL = "call";

    private final Router router;

    /** The library offers no way to pass a value in, but reaches our hooks before it returns. */
    private @Nullable Call starting;

    WebProxy(Vertx vertx) {
        HttpProxy proxy = HttpProxy.reverseProxy(
                        new ProxyOptions().setSupportWebSocket(false), vertx.createHttpClient())
                .origin(context ->
                        Future.succeededFuture(context.get(CALL, Call.class).upstreamRequest()))
                .addInterceptor(this);
        router = Router.router(vertx);
        // A failure here leaves `starting` set, which send reports.
        router.route().handler(ProxyHandler.create(proxy)).failureHandler(failed -> {});
    }

    void send(HttpServerRequest request, Call call) {
        starting = call;
        router.handle(request.version() == HttpVersion.HTTP_2 ? VertxInternals.pausable(request) : request);
        if (starting != null) {
            starting = null;
            throw new IllegalStateException("The router did not pass the request on");
        }
    }

    @Override
    public Future<ProxyResponse> handleProxyRequest(ProxyContext context) {
        Call call = requireNonNull(starting);
        context.set(CALL, call);
        HttpClientRequest upstream = call.upstreamRequest();
        Upload body = call.body();
        context.request()
                .setURI(upstream.getURI())
                .setBody(body == null ? null : Body.body(body, body.length()))
                .headers()
                .clear();
        // Ahead of the library, which fails on valid values of Cache-Control that it parses for no purpose.
        List<String> cacheControl = new ArrayList<>(0);
        upstream.response().onSuccess(response -> {
            if (response.headers().contains(HttpHeaders.CACHE_CONTROL)) {
                cacheControl.addAll(response.headers().getAll(HttpHeaders.CACHE_CONTROL));
                response.headers().remove(HttpHeaders.CACHE_CONTROL);
            }
        });
        // Never failed, or the library would answer every failure itself, with 502.
        Promise<ProxyResponse> responded = Promise.promise();
        context.sendRequest().onComplete((response, cause) -> {
            if (cause != null) {
                call.failed(upstream, cause);
                return;
            }
            cacheControl.forEach(line -> response.proxiedResponse().headers().add("Cache-Control", line));
            // From the library's copy, where "Chunked" would become a 501.
            response.headers().remove(HttpHeaders.TRANSFER_ENCODING);
            responded.complete(response);
        });
        starting = null;
        return responded.future();
    }

    @Override
    public Future<Void> handleProxyResponse(ProxyContext context) {
        context.get(CALL, Call.class).responded(context.response().proxiedResponse());
        return Future.succeededFuture();
    }
}
