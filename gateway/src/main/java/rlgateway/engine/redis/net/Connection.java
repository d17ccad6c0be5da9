package rlgateway.engine.redis.net;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.ResponseType;
import io.vertx.redis.client.impl.ParserHandler;
import io.vertx.redis.client.impl.RESPParser;
import io.vertx.redis.client.impl.RequestImpl;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.EngineError;

/**
 * One pipelined socket, speaking through the codec of Vert.x's Redis client. That client's own connections are not
 * used: they resolve names by themselves, cannot verify a name on an address that we resolved, and cannot be closed
 * while their handshake hangs.
 */
public final class Connection {
    /** Far above what a healthy server leaves unanswered; it bounds the memory that a stalled one costs. */
    static final int MAX_UNANSWERED = 4096;

    private static final int CHECKS_UNTIL_STALLED = 2;
    /** A ping finds a server that vanished without a reset, and keeps firewalls from forgetting the connection. */
    private static final int CHECKS_UNTIL_PING = 10;

    private final Vertx vertx;
    private final NetSocket socket;
    private final Queue<Exchange> unanswered = new ArrayDeque<>();
    private final RESPParser parser = new RESPParser(new Replies());
    private final long watchdog;
    private Consumer<Fault> onClose = fault -> {};
    private @Nullable Fault closedBy;
    private int silentChecks;
    private int scriptsSent;

    /** @param patience how long the server may owe an answer and send nothing */
    Connection(Vertx vertx, NetSocket socket, Duration patience) {
        this.vertx = vertx;
        this.socket = socket;
        this.watchdog = vertx.setPeriodic(patience.toMillis() / CHECKS_UNTIL_STALLED, id -> check(patience));
        socket.handler(this::parse)
                .exceptionHandler(thrown -> close(Fault.from(thrown)))
                .closeHandler(closed -> close(Fault.closedByServer()));
    }

    public void write(Request request, Exchange exchange) {
        if (closedBy != null) {
            exchange.failed(closedBy);
        } else if (unanswered.size() >= MAX_UNANSWERED) {
            exchange.failed(new Fault(EngineError.IO, MAX_UNANSWERED + " commands are waiting for an answer"));
        } else {
            if (unanswered.isEmpty()) {
                silentChecks = 0;
            }
            unanswered.add(exchange);
            socket.write(((RequestImpl) request).encode());
        }
    }

    public Future<Response> ask(Request request) {
        var question = new Question(request);
        question.writeTo(this);
        return question.answer().future();
    }

    /** True once for each number below 32: the first call carries a script's text, and later ones its hash. */
    public boolean needsScript(int number) {
        boolean first = (scriptsSent >> number & 1) == 0;
        scriptsSent |= 1 << number;
        return first;
    }

    void onClose(Consumer<Fault> listener) {
        onClose = listener;
        if (closedBy != null) {
            listener.accept(closedBy);
        }
    }

    void close(Fault why) {
        if (closedBy != null) {
            return;
        }
        closedBy = why;
        vertx.cancelTimer(watchdog);
        socket.close();
        onClose.accept(why);
        while (!unanswered.isEmpty()) {
            unanswered.remove().failed(why);
        }
    }

    private void parse(Buffer bytes) {
        try {
            parser.handle(bytes);
        } catch (RuntimeException malformed) {
            close(new Fault(EngineError.PROTOCOL, "an unreadable reply: " + malformed.getMessage()));
        }
    }

    private void check(Duration patience) {
        silentChecks++;
        if (!unanswered.isEmpty() && silentChecks > CHECKS_UNTIL_STALLED) {
            close(new Fault(EngineError.TIMEOUT, "no answer in " + patience.toMillis() + " ms"));
        } else if (silentChecks >= CHECKS_UNTIL_PING) {
            ask(Request.cmd(Command.PING));
        }
    }

    private final class Replies implements ParserHandler {
        @Override
        public void handle(@Nullable Response reply) {
            silentChecks = 0;
            Exchange exchange = unanswered.poll();
            boolean error = reply != null && reply.type() == ResponseType.ERROR;
            if (exchange == null) {
                close(new Fault(EngineError.PROTOCOL, error ? String.valueOf(reply) : "a reply to no command"));
            } else if (reply != null && error) {
                exchange.failed(Fault.refusal(reply));
            } else {
                exchange.answered(reply);
            }
        }

        @Override
        public void fail(Throwable unreadable) {
            close(Fault.from(unreadable));
        }
    }
}
