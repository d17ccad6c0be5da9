package rlgateway.proxy;

import static java.util.Objects.requireNonNull;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.StreamResetException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rlgateway.admission.Decision;
import rlgateway.admission.Ticket;
import rlgateway.observe.RequestRecord;
import rlgateway.proxy.headers.Inbound;
import rlgateway.proxy.loop.Alarm;
import rlgateway.proxy.memory.RequestMemory;
import rlgateway.rules.Action;
import rlgateway.rules.Location;
import rlgateway.rules.Outcome;
import rlgateway.rules.Refusal;
import rlgateway.rules.Request;
import rlgateway.rules.settings.Configuration;

/** One request and its response, as {@link Lifecycle} moves them along. It has many ways to end, and ends once. */
final class Exchange {
    /** The status that the log gives a request whose client left before any answer. */
    private static final int CLIENT_LEFT = 499;

    /** HTTP/2's INTERNAL_ERROR. With code 0, clients take a cut response for whole. */
    private static final int CUT = 2;

    private final ProxyWorker worker;
    private final Generation generation;
    private final ClientConnection connection;
    private final HttpServerRequest http;
    private final HttpServerResponse response;
    private final Alarm alarm;
    private final RequestMemory memory;
    private final RequestRecord record = new RequestRecord();
    private final String requestId;
    private final long startedAt;

    private @Nullable Upload upload;
    private @Nullable Inbound inbound;
    private @Nullable Ticket ticket;
    private @Nullable Decision decision;
    private @Nullable Forwarding forwarding;
    private long phaseStartedAt;
    private boolean sent;
    private boolean lastOnConnection;
    private boolean finished;

    Exchange(ProxyWorker worker, Generation generation, ClientConnection connection, HttpServerRequest http) {
        this.worker = worker;
        this.generation = generation;
        this.connection = connection;
        this.http = http;
        this.response = http.response();
        this.alarm = connection.begin();
        this.memory = connection.memory().begin(http);
        this.requestId = worker.requestIds().of(http.headers());
        this.startedAt = worker.scheduler().nanos();
        generation.retain();
    }

    void start() {
        response.closeHandler(closed -> clientLeft());
        watchClient();
        attempt(() -> Lifecycle.identify(this));
    }

    Inbound readHead() throws Refusal {
        // Until its framing is known to be sound, whatever follows this request cannot be trusted to be another.
        lastOnConnection = true;
        if (connection.multiplexed()) {
            // A stream's end is never in doubt, so its body is read away and ended whatever is wrong with its head.
            upload = Upload.of(this, true);
            RequestHead.checkFraming(http, true, configuration().limits());
        } else {
            RequestHead.checkFraming(http, false, configuration().limits());
            upload = Upload.of(this, false);
        }
        if (connection.overLimit()) {
            throw new Refusal(503, "The gateway has too many connections.");
        }
        lastOnConnection = false;
        Inbound read = RequestHead.read(http, connection, configuration().addressing(), requestId);
        inbound = read;
        worker.acceptor()
                .noticeUntrustedProxy(read, configuration().addressing().header());
        return read;
    }

    void checkBodySize(Location location) throws Refusal {
        if (upload != null && location.action() instanceof Action.Forward forward) {
            upload.limitTo(forward.maxBodySize());
        }
    }

    Ticket openTicket(Request request) throws Refusal {
        phaseStartedAt = worker.scheduler().nanos();
        ticket = setup().admission().ticket(request);
        return ticket;
    }

    void decided(Decision decision) {
        this.decision = decision;
        long now = worker.scheduler().nanos();
        Records.decision(record, decision, now - phaseStartedAt);
        phaseStartedAt = now;
    }

    void forward(Action.Forward forward, Ticket ticket) {
        forwarding = new Forwarding(
                this, requireNonNull(inbound), forward, ticket, generation.pool(forward.upstream()), phaseStartedAt);
        forwarding.start();
    }

    /** Settles and logs. It comes before the last write, so that a client that has its answer finds its slot free. */
    private void finish(int status, long bodyBytes) {
        finished = true;
        alarm.clear();
        if (forwarding != null) {
            forwarding.stop();
        }
        describe(status, bodyBytes);
        if (ticket == null) {
            log(List.of());
        } else {
            ticket.finish(sent, this::log);
        }
    }

    private void log(List<String> shadowDeniedBy) {
        Records.shadow(record, shadowDeniedBy, ticket == null ? null : ticket.shadowError());
        setup().observer().finished(record);
        generation.release();
    }

    private void describe(int status, long bodyBytes) {
        record.worker = worker.index();
        record.endEpochMillis = System.currentTimeMillis();
        record.requestNanos = worker.scheduler().nanos() - startedAt;
        record.requestId = requestId;
        record.status = status;
        record.bodyBytesSent = bodyBytes;
        Records.request(record, http, connection, inbound);
        if (record.grpcStatus == null && grpc()) {
            record.grpcStatus = response.headers().get(Grpc.STATUS);
        }
        if (decision == null && status == CLIENT_LEFT) {
            record.outcome = Outcome.ABORTED;
        }
    }

    /** A step of the request's life. */
    interface Step {
        void run() throws Refusal;
    }

    /** Runs a step unless the exchange is over, and turns whatever goes wrong in it into an answer. */
    void attempt(Step step) {
        if (finished) {
            return;
        }
        try {
            step.run();
        } catch (Refusal refusal) {
            fail(refusal.status(), refusal.reason());
        } catch (RuntimeException fault) {
            faulted(fault);
        }
    }

    void faulted(RuntimeException fault) {
        worker.events().fault(fault);
        fail(500, "The gateway failed.");
    }

    /** Answers with an error; or, if the response has begun, cuts it short where the client can see that. */
    void fail(int status, String reason) {
        if (finished) {
            return;
        }
        if (!response.headWritten()) {
            response.setStatusMessage(HttpResponseStatus.valueOf(status).reasonPhrase())
                    .headers()
                    .clear();
            lastOnConnection |= status == 408;
            Answers.error(this, status, reason);
        } else if (grpc()) {
            record.grpcStatus = Grpc.statusFor(status);
            response.trailers().set(Grpc.STATUS, record.grpcStatus).set(Grpc.MESSAGE, reason);
            end(null);
        } else {
            finish(response.getStatusCode(), response.bytesWritten());
            connection.ended(alarm);
            if (connection.multiplexed()) {
                response.reset(CUT);
            } else {
                connection.cut(response.isChunked() || response.headers().contains(HttpHeaders.CONTENT_LENGTH));
            }
        }
    }

    /** Adds the gateway's own fields to the response head. */
    void completeHead() {
        MultiMap headers = response.headers();
        worker.responseHeaders().complete(headers, requestId, inbound, decision);
        if (connection.wantsNoMore() && response.getStatusCode() != 101) {
            announceClose();
        }
    }

    /** Writes the end of the response, and with it the head if that is still to go. */
    void end(@Nullable Buffer last) {
        memory.takeChunk(last == null ? 0 : last.length());
        if (finishedOrShed()) {
            return;
        }
        finish(response.getStatusCode(), response.bytesWritten() + (last == null ? 0 : last.length()));
        Upload unread = upload == null || upload.ended() ? null : upload;
        boolean close = lastOnConnection || (unread != null && !connection.multiplexed() && !unread.worthReading());
        if (close && !connection.multiplexed()) {
            announceClose();
            if (unread == null) {
                connection.ignoreInput();
            }
        }
        // Before the write, which may start the connection's next exchange.
        Promise<Void> afterWrite = null;
        if (unread == null) {
            connection.ended(alarm);
        } else {
            afterWrite = Promise.promise();
            unread.discard(connection, close, afterWrite.future());
        }
        Future<Void> written = last == null ? response.end() : response.end(last);
        memory.endsWith(written);
        if (afterWrite != null) {
            written.onComplete(afterWrite);
        } else if (close && (!connection.multiplexed() || connection.overLimit())) {
            written.onComplete(done -> connection.close());
        }
    }

    /** No request follows this one on an HTTP/1 connection. */
    void announceClose() {
        lastOnConnection = true;
        connection.takeNoMore();
        // In this handler, because Vert.x writes its own Connection header just before it.
        response.headersEndHandler(head -> response.headers().set(HttpHeaders.CONNECTION, HttpHeaders.CLOSE));
    }

    /** The connection has become a tunnel, and that has closed. */
    void tunnelClosed(long bytesSent) {
        if (!finished) {
            finish(101, bytesSent);
            connection.ended(alarm);
        }
    }

    /** Called again after Web Proxy has put a handler of its own in the same place. */
    void watchClient() {
        if (finished) {
            return;
        }
        response.exceptionHandler(cause -> {
            if (connection.multiplexed()
                    || cause instanceof HttpClosedException
                    || cause instanceof StreamResetException
                    || cause instanceof IOException) {
                clientLeft();
            } else {
                lastOnConnection = true;
                fail(400, "The request's body is not validly framed.");
            }
        });
    }

    private void clientLeft() {
        if (!finished) {
            int unanswered = memory.wasShed() ? 503 : CLIENT_LEFT;
            finish(response.headWritten() ? response.getStatusCode() : unanswered, response.bytesWritten());
            connection.ended(alarm);
        } else if (upload != null) {
            upload.stopDiscarding();
        }
    }

    /** The request has reached {@code respond} or an upstream, or may have. */
    void markSent() {
        sent = true;
    }

    boolean finished() {
        return finished;
    }

    /** Ends it if it was shed, which we would otherwise hear of only at the end of the turn. */
    boolean finishedOrShed() {
        if (!finished && memory.wasShed()) {
            clientLeft();
        }
        return finished;
    }

    boolean grpc() {
        return Grpc.isCall(http);
    }

    ProxyWorker worker() {
        return worker;
    }

    ClientConnection connection() {
        return connection;
    }

    Setup setup() {
        return generation.setup();
    }

    Configuration configuration() {
        return setup().configuration();
    }

    HttpServerRequest http() {
        return http;
    }

    HttpServerResponse response() {
        return response;
    }

    @Nullable
    Upload upload() {
        return upload;
    }

    RequestMemory memory() {
        return memory;
    }

    Alarm alarm() {
        return alarm;
    }

    RequestRecord record() {
        return record;
    }
}
