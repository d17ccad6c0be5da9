package rlgateway.client;

import io.netty.channel.EventLoop;
import io.vertx.core.Handler;
import io.vertx.core.internal.ContextInternal;
import java.net.InetAddress;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rlgateway.client.Result.Cause;
import rlgateway.client.Result.Failed;
import rlgateway.client.discovery.Membership;
import rlgateway.client.discovery.Servers;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Entropy;
import rlgateway.client.udp.Link;
import rlgateway.client.udp.PortRange;
import rlgateway.client.udp.SteeredSocket;

/** Runs {@link Exchanges} on an event loop. What is asked during a turn is stamped and sent together at its end. */
final class ClientLoop implements SteeredSocket.Owner {
    /** Bounds memory when requests come faster than they end. */
    private static final int MOST_PENDING = 65_536;
    /** A larger burst leaves in parts, so that no datagram's timestamp ages while the rest are encrypted. */
    private static final int REQUESTS_PER_FLUSH = 64;

    private static final Result EMPTY_GRANT = new Result.Granted(0, List.of(), List.of());
    private static final Result CLOSED = new Failed(Cause.CANCELLED, "the client is closed");
    private static final Result CANCELLED = new Failed(Cause.CANCELLED, "the request was cancelled");

    private final ContextInternal context;
    private final EventLoop loop;
    private final Servers servers;
    private final ClientEvents events;
    private final Messages messages;
    private final Exchanges exchanges;
    private final SteeredSocket socket;
    private final RoundTimer timer;
    private final ArrayDeque<PendingCall> unsent = new ArrayDeque<>();
    private final ArrayDeque<List<Sample>> unreported = new ArrayDeque<>();
    private final Runnable endOfTurn = this::endOfTurn;
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private boolean started;
    private boolean endOfTurnDue;
    private volatile boolean closing;

    record Settings(
            ApiKey key, RequestPolicy policy, @Nullable InetAddress bind, PortRange ports, ClientEvents events) {}

    ClientLoop(ContextInternal context, Settings settings, Servers servers) {
        this.context = context;
        this.loop = context.nettyEventLoop();
        this.servers = servers;
        this.events = settings.events();
        this.messages = new Messages(settings.key());
        this.exchanges = new Exchanges(
                settings.key(), settings.policy(), Entropy.secure(), System::nanoTime, InstantSource.system(), events);
        this.socket = new SteeredSocket(
                loop,
                context.owner().transport().datagramChannelFactory(),
                settings.bind(),
                settings.ports(),
                this,
                events);
        this.timer = new RoundTimer(loop, socket::takeBacklog, this::endRounds);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Neither of the two stages can fail.
    void start() {
        CompletableFuture.allOf(socket.start(), servers.ready())
                .thenRun(() -> onLoop(() -> {
                    started = true;
                    scheduleEndOfTurn();
                }));
    }

    Call request(Request request, Handler<Result> onResult) {
        var call = new PendingCall(request, onResult);
        if (loop.inEventLoop()) {
            enqueue(call);
        } else if (closing) {
            // The loop may be gone.
            onResult.handle(CLOSED);
        } else {
            loop.execute(() -> enqueue(call));
        }
        return call;
    }

    void report(List<Sample> samples) {
        onLoop(() -> {
            if (closed.isDone()) {
                events.reportDropped("the client is closed");
            } else if (unreported.size() >= MOST_PENDING) {
                events.reportDropped("too many reports are waiting");
            } else {
                unreported.add(samples);
                scheduleEndOfTurn();
            }
        });
    }

    /** Lets what was already asked end, then closes the socket. */
    CompletableFuture<Boolean> close() {
        onLoop(() -> {
            closing = true;
            scheduleEndOfTurn();
        });
        if (loop.isShuttingDown()) {
            closed.complete(true);
        }
        return closed;
    }

    private void enqueue(PendingCall call) {
        Result local = localResult(call.request);
        if (local != null) {
            loop.execute(() -> call.accept(local));
        } else {
            unsent.add(call);
            scheduleEndOfTurn();
        }
    }

    /** The result of a request that is not to be sent, or null. */
    private @Nullable Result localResult(Request request) {
        if (closing) {
            return CLOSED;
        }
        if (request.isEmpty()) {
            return EMPTY_GRANT;
        }
        if (unsent.size() + exchanges.size() >= MOST_PENDING) {
            return new Failed(Cause.IO, MOST_PENDING + " requests are already under way");
        }
        return messages.problem(request)
                .map(why -> new Failed(Cause.INVALID, why))
                .orElse(null);
    }

    private void scheduleEndOfTurn() {
        if (started && !endOfTurnDue) {
            endOfTurnDue = true;
            loop.execute(endOfTurn);
        }
    }

    private void endOfTurn() {
        endOfTurnDue = false;
        Membership membership = servers.current();
        Link link = socket.current();
        if (membership == null) {
            failUnsent(new Failed(Cause.DNS, servers.problem()));
        } else if (link == null) {
            failUnsent(new Failed(Cause.IO, socket.problem()));
        } else {
            sendUnsent(membership, link);
        }
        settle();
    }

    /** Takes only what is there now: a handler that asks again must not keep the turn from ending. */
    private void failUnsent(Failed failure) {
        for (int left = unsent.size(); left > 0; left--) {
            unsent.remove().accept(failure);
        }
        while (unreported.poll() != null) {
            events.reportDropped(failure.detail());
        }
    }

    private void sendUnsent(Membership membership, Link link) {
        while (!unreported.isEmpty()) {
            exchanges.report(unreported.remove(), membership, link);
        }
        for (int left = unsent.size(); left > 0; left--) {
            PendingCall call = unsent.remove();
            if (!call.ended) {
                call.exchange = exchanges.begin(call.request, membership, link, call);
            }
            if (left % REQUESTS_PER_FLUSH == 0) {
                exchanges.flush(link);
            }
        }
        exchanges.flush(link);
    }

    private void endRounds(long readUpTo) {
        exchanges.endRounds(readUpTo);
        settle();
    }

    /** Sets the timer for what is in flight, or finishes closing if nothing is. */
    private void settle() {
        Exchange next = exchanges.nextDue();
        if (next != null) {
            timer.fireBy(next.roundEndsAt());
        } else if (closing && unsent.isEmpty() && unreported.isEmpty()) {
            timer.cancel();
            socket.close(() -> closed.complete(true));
        }
    }

    @Override
    public void received(byte[] datagram, int length, Link on) {
        if (exchanges.received(datagram, length)) {
            socket.steerAwayFrom(on);
        }
    }

    @Override
    public boolean awaitsAnswerOn(Link link) {
        return exchanges.anyOn(link);
    }

    private void onLoop(Runnable step) {
        if (loop.inEventLoop()) {
            step.run();
        } else if (!loop.isShuttingDown()) {
            loop.execute(step);
        }
    }

    private final class PendingCall implements Call, Consumer<Result> {
        private final Request request;
        private final Handler<Result> onResult;
        private @Nullable Exchange exchange;
        private boolean ended;

        PendingCall(Request request, Handler<Result> onResult) {
            this.request = request;
            this.onResult = onResult;
        }

        @Override
        public void cancel() {
            onLoop(() -> {
                if (exchange != null) {
                    exchange.end(CANCELLED);
                } else {
                    accept(CANCELLED);
                }
            });
        }

        @Override
        public void accept(Result result) {
            if (ended) {
                return;
            }
            ended = true;
            if (result instanceof Failed failed
                    && (failed.cause() == Cause.TIMEOUT || failed.cause() == Cause.PROTOCOL)) {
                servers.suspect();
            }
            if (closing) {
                scheduleEndOfTurn();
            }
            // Vert.x reports whatever the handler throws, so one bad handler cannot strand the other requests.
            context.dispatch(result, onResult);
        }
    }
}
