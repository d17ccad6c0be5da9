package rlgateway.proxy;

import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.Ticket;
import rlgateway.proxy.headers.HopByHop;
import rlgateway.proxy.memory.Backlog;
import rlgateway.proxy.usage.UsageReader;
import rlgateway.rules.Tracker;

/** An upstream's response on its way to the client, at the client's pace. */
final class Download {
    private static final String KEEP_ALIVE_TIMEOUT = "timeout=";

    private final Exchange exchange;
    private final Forwarding forwarding;
    private final HttpClientResponse upstream;
    private final HttpServerResponse client;
    private final Ticket ticket;
    private final HopByHop hopByHop;
    private final Backlog backlog;
    private @Nullable UsageReader usage;

    /** The first chunk waits out the turn, so that a small response leaves in one write. */
    private @Nullable Buffer held;

    private boolean begun;
    private boolean paused;
    private boolean complete;

    Download(Exchange exchange, Forwarding forwarding, HttpClientResponse upstream, Backlog backlog, Ticket ticket) {
        this.exchange = exchange;
        this.forwarding = forwarding;
        this.upstream = upstream;
        this.client = exchange.response();
        this.backlog = backlog;
        this.ticket = ticket;
        this.hopByHop = HopByHop.of(upstream.headers());
    }

    /** False if the head cannot be passed on. */
    boolean copyHead() {
        String coding = upstream.getHeader(HttpHeaders.TRANSFER_ENCODING);
        if (coding != null
                && (!coding.equalsIgnoreCase("chunked")
                        || upstream.headers()
                                        .getAll(HttpHeaders.TRANSFER_ENCODING)
                                        .size()
                                > 1)) {
            return false;
        }
        try {
            hopByHop.copyOthers(upstream.headers(), client.headers());
        } catch (IllegalArgumentException invalidHeader) {
            return false;
        }
        client.setStatusCode(upstream.statusCode());
        // Vert.x knows a response without a body by its standard phrase.
        if (hasBody() && !upstream.statusMessage().equals(client.getStatusMessage())) {
            client.setStatusMessage(upstream.statusMessage());
        }
        return true;
    }

    private boolean hasBody() {
        int status = upstream.statusCode();
        return status >= 200
                && status != 204
                && status != 304
                && !exchange.http().method().equals(HttpMethod.HEAD);
    }

    void start() {
        if (!ticket.jsonPointers().isEmpty()) {
            String type = Objects.requireNonNullElse(upstream.getHeader(HttpHeaders.CONTENT_TYPE), "");
            usage = new UsageReader(
                    ticket.jsonPointers(), type.toLowerCase(Locale.ROOT).startsWith("text/event-stream"));
        }
        if (exchange.http().version() == HttpVersion.HTTP_1_1 && unframed()) {
            client.setChunked(true);
        }
        upstream.handler(this::read)
                .endHandler(end -> exchange.attempt(this::end))
                .resume();
        if (hasBody()) {
            exchange.worker().scheduler().execute(this::flush);
        }
    }

    private boolean unframed() {
        return hasBody() && !client.headers().contains(HttpHeaders.CONTENT_LENGTH);
    }

    private void read(Buffer chunk) {
        if (exchange.finished() || chunk.length() == 0) {
            return;
        }
        if (usage != null) {
            usage.read(chunk);
        }
        if (!begun) {
            begun = true;
            ticket.reached(Tracker.Measure.FIRST_BYTE);
        }
        if (held == null && !client.headWritten()) {
            hold(chunk);
            return;
        }
        flush();
        if (isLast(chunk)) {
            // Its end follows at once, and the exchange must be settled before the client has the whole.
            hold(chunk);
            return;
        }
        write(chunk);
    }

    private void hold(Buffer chunk) {
        if (exchange.memory().takeChunk(chunk.length())) {
            held = chunk;
        }
    }

    private @Nullable Buffer takeHeld() {
        Buffer chunk = held;
        held = null;
        if (chunk != null) {
            exchange.memory().giveBackChunk(chunk.length());
        }
        return chunk;
    }

    private boolean isLast(Buffer chunk) {
        String length = upstream.version() == HttpVersion.HTTP_2
                ? null
                : client.headers().get(HttpHeaders.CONTENT_LENGTH);
        return length != null && client.bytesWritten() + chunk.length() == Long.parseLong(length);
    }

    /** Sends the head, and the chunk that waited with it. */
    void flush() {
        if (exchange.finished() || client.headWritten()) {
            return;
        }
        Buffer first = takeHeld();
        if (exchange.http().version() == HttpVersion.HTTP_1_0) {
            if (unframed()) {
                exchange.announceClose();
            }
            // Not writeHead, which would call the response chunked.
            write(first == null ? Buffer.buffer() : first);
        } else if (first == null) {
            client.writeHead();
        } else {
            write(first);
        }
    }

    private void write(Buffer chunk) {
        backlog.write(chunk);
        if (!paused && !exchange.finished() && backlog.writeQueueFull()) {
            paused = true;
            upstream.pause();
            backlog.drainHandler(drained -> exchange.attempt(() -> {
                paused = false;
                upstream.resume();
                forwarding.progressed();
            }));
        }
        forwarding.progressed();
    }

    private void end() {
        complete = true;
        ticket.reached(Tracker.Measure.COMPLETE);
        if (usage != null) {
            usage.values().forEach(ticket::found);
        }
        // Asked for only where they can be, since an empty set is made on demand.
        if (upstream.version() == HttpVersion.HTTP_2 || upstream.headers().contains(HttpHeaders.TRANSFER_ENCODING)) {
            copyTrailers();
        }
        exchange.end(takeHeld());
    }

    /** A client that hangs up once it has read its usage must not escape the debt. */
    void settleIfCutShort() {
        if (usage != null && !complete) {
            usage.values().forEach(ticket::foundAtLeast);
        }
    }

    private void copyTrailers() {
        MultiMap trailers = upstream.trailers();
        if (!trailers.isEmpty() && (exchange.connection().multiplexed() || client.isChunked())) {
            hopByHop.copyOthers(trailers, client.trailers());
            exchange.record().grpcStatus = trailers.get(Grpc.STATUS);
        }
    }

    boolean waitsForClient() {
        return paused;
    }

    boolean complete() {
        return complete;
    }

    /** How long the upstream will keep the connection, if it has said; see {@link UpstreamConnection#release}. */
    @Nullable
    Duration keepFor() {
        if (hopByHop.names("close")) {
            return Duration.ZERO;
        }
        String keepAlive = upstream.getHeader("keep-alive");
        int start = keepAlive == null ? -1 : keepAlive.toLowerCase(Locale.ROOT).indexOf(KEEP_ALIVE_TIMEOUT);
        if (keepAlive == null || start < 0) {
            return null;
        }
        long seconds = 0;
        for (int at = start + KEEP_ALIVE_TIMEOUT.length();
                at < keepAlive.length() && Character.isDigit(keepAlive.charAt(at));
                at++) {
            seconds = Math.min(seconds * 10 + keepAlive.charAt(at) - '0', Integer.MAX_VALUE);
        }
        // Let go well before it does: a POST that crosses its close cannot be tried again.
        return Duration.ofMillis(seconds * 750);
    }
}
