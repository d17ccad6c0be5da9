package rlgateway.soak;

import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import rlgateway.soak.Errand.Manner;

/** One stream at a time, on a connection that it shares with other clients. */
record Http2Client(Books books, SplittableRandom random, Context loop, HttpClient shared, int port, String kind)
        implements Client {
    private static final int CANCEL = 8;

    static HttpClient connection(boolean secure) {
        return Soak.VERTX.createHttpClient(new HttpClientOptions()
                .setProtocolVersion(HttpVersion.HTTP_2)
                .setHttp2ClearTextUpgrade(false)
                .setSsl(secure)
                .setUseAlpn(secure)
                .setSslHandshakeTimeout(Soak.PATIENCE.toSeconds())
                .setTrustAll(true)
                .setVerifyHost(false));
    }

    @Override
    public void perform(Errand errand) throws InterruptedException, ExecutionException {
        int pause = random.nextInt(1, 1000);
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        loop.runOnContext(start -> shared.request(
                        HttpMethod.valueOf(errand.method()), port, "127.0.0.1", errand.target())
                .onFailure(cause -> over.complete(books.notConnected()))
                .onSuccess(request -> new Stream(
                                books,
                                errand,
                                books.begin(kind, errand.method(), errand.target()),
                                request,
                                pause,
                                over)
                        .send()));
        try {
            over.get(Soak.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (TimeoutException hang) {
            books.check(false, "a request hung", kind + " " + errand.target());
        }
    }

    @Override
    public void hangUp() {
        shared.close().await();
    }

    private record Stream(
            Books books,
            Errand errand,
            Trip trip,
            HttpClientRequest request,
            int pause,
            CompletableFuture<Boolean> over) {
        void send() {
            String body = Trip.body(trip.id, errand.sent());
            String half = body.substring(0, body.length() / 2);
            request.putHeader("X-Request-Id", trip.id).putHeader("X-Key", errand.key());
            request.exceptionHandler(cut -> {}).response().onSuccess(this::read).onFailure(cut -> over.complete(true));
            switch (errand.manner()) {
                case SLOW_WRITER -> {
                    request.setChunked(true).write(half);
                    after(pause, () -> request.end(body.substring(half.length())));
                }
                case LEAVE_MID_UPLOAD ->
                    request.setChunked(true)
                            .write(half)
                            .onSuccess(sent -> after(pause / 20 + 1, () -> leave(Trip.Ending.LEFT)));
                case LEAVE_EARLY ->
                    request.end().onSuccess(sent -> after(pause / 20 + 1, () -> leave(Trip.Ending.LEFT)));
                case RESET_AT_ONCE -> request.end().onSuccess(sent -> leave(Trip.Ending.RESET));
                default -> request.end(body);
            }
        }

        private void read(HttpClientResponse response) {
            books.answered(trip, response.statusCode(), response::getHeader);
            Buffer body = Buffer.buffer();
            response.handler(body::appendBuffer).end().onComplete(end -> {
                if (!over.isDone()) {
                    books.received(trip, body.getBytes(), errand.size(), end.succeeded());
                    over.complete(true);
                }
            });
            response.exceptionHandler(cut -> over.complete(true));
            if (errand.manner() == Manner.LEAVE_MID_RESPONSE) {
                leave(Trip.Ending.LEFT);
            } else if (errand.manner() == Manner.SLOW_READER) {
                response.pause();
                after(pause, response::resume);
            }
        }

        private void leave(Trip.Ending ending) {
            if (!over.isDone()) {
                trip.ending = ending;
                over.complete(true);
            }
            request.reset(CANCEL);
        }

        private static void after(int millis, Runnable action) {
            Soak.VERTX.setTimer(millis, timer -> action.run());
        }
    }
}
