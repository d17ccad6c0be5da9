package rlgateway.engine.redis;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.nio.DoubleBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.engine.Engine;
import rlgateway.engine.Measurement;
import rlgateway.engine.Standing;
import rlgateway.engine.Verdict;
import rlgateway.engine.redis.net.Dialer;
import rlgateway.engine.redis.net.Fault;
import rlgateway.engine.redis.net.Topology;
import rlgateway.rules.Key;
import rlgateway.rules.Rate;
import rlgateway.rules.Tracker;
import rlgateway.rules.settings.RedisSettings;

/** One worker's client of the store. Any thread may make it. */
final class RedisEngine implements Engine {
    private final RedisService service;
    private final Context context;
    private final Layout layout;
    private final Dialer dialer;
    private final Topology topology;
    private final Outbox outbox;
    private final KnownDenials denials;
    private final Leases leases;
    /** Keyed by names from the configuration, never by a client's text. */
    private final Map<String, TrackerClient> trackers = new HashMap<>();

    RedisEngine(RedisService service, Context context) {
        RedisSettings settings = service.settings;
        this.service = service;
        this.context = context;
        this.layout = new Layout(settings);
        this.dialer = new Dialer(context, settings, service.resolver, service.events);
        this.topology = new Topology(dialer, settings.deployment(), layout.lanes());
        this.outbox = new Outbox(
                context, topology, layout.lanes().size(), settings.timeout(), service.newHeader(), service.events);
        this.denials = new KnownDenials(service.clock, service.resets, settings.timeout());
        this.leases = new Leases(context.owner(), outbox, settings.lease());
    }

    /**
     * Connects, then makes a claim that costs nothing, so that no request's timeout has to cover a first TLS handshake
     * or the loading of code. It ends, however that went, once waiting longer would not help.
     */
    CompletableFuture<Verdict> start() {
        var warm = new CompletableFuture<Verdict>();
        var nothing = new Claim.Tokens(new Counter("", new Key(List.of(), false), false, null), new Rate(1, 1), 0);
        context.runOnContext(turn -> {
            topology.start();
            topology.primaries()
                    .compose(nodes -> Future.join(nodes.stream()
                            .map(node -> node.ask(Request.cmd(Command.PING)))
                            .toList()))
                    .onComplete(tried -> decide(List.of(nothing), "", warm::complete));
        });
        return warm;
    }

    @Override
    public Cancellable decide(List<Claim> claims, String label, Consumer<Verdict> answer) {
        var inquiry = new Inquiry(claims, answer);
        for (int at = 0; at < claims.size(); at++) {
            Claim claim = claims.get(at);
            Standing known = claim instanceof Claim.Tokens tokens ? denials.find(tokens) : null;
            if (known != null) {
                inquiry.knownDenied(at, known);
            } else {
                inquiry.add(at, hold(claim));
            }
        }
        inquiry.ask(outbox);
        return inquiry::abandon;
    }

    @Override
    public Measurement measure(Tracker tracker) {
        return clientOf(tracker).measure(tracker);
    }

    @Override
    public void reset(Counter counter, Set<Long> windowsMillis, Consumer<Boolean> done) {
        Future.join(windowsMillis.stream()
                        .map(window -> forget(layout.window(counter, window)))
                        .toList())
                .onComplete(all -> {
                    denials.newEpoch();
                    done.accept(all.succeeded());
                });
    }

    @Override
    public void close(Runnable closed) {
        leases.close();
        trackers.values().forEach(TrackerClient::close);
        outbox.whenIdle(() -> {
            topology.close();
            dialer.close().onComplete(ended -> closed.run());
        });
    }

    /** Runs {@code task} once the store has all that this worker has sent or queued. */
    void whenIdle(Runnable task) {
        outbox.whenIdle(task);
    }

    private Hold hold(Claim claim) {
        if (claim instanceof Claim.Tokens tokens) {
            StoreKey key = layout.window(tokens.counter(), tokens.rate().windowMillis());
            return new TokenHold(tokens, key, outbox, denials);
        }
        if (claim instanceof Claim.Slot slot) {
            return leases.hold(slot, layout.slots(slot.counter()));
        }
        Claim.Guard guard = (Claim.Guard) claim;
        return clientOf(guard.tracker()).hold(guard, layout.guard(guard));
    }

    private TrackerClient clientOf(Tracker tracker) {
        return trackers.computeIfAbsent(
                tracker.name(),
                name -> new TrackerClient(
                        context.owner(),
                        outbox,
                        service.clock,
                        layout.tracker(tracker),
                        tracker,
                        service.thresholdsOf(name)));
    }

    private Future<Void> forget(StoreKey key) {
        Promise<Void> forgotten = Promise.promise();
        outbox.add(key.lane(), new Operation() {
            @Override
            public void write(Call call) {
                call.instruction(Script.Instruction.FORGET, key, 0, 0, 0, 0);
            }

            @Override
            public void answered(long now, DoubleBuffer reply) {
                forgotten.complete();
            }

            @Override
            public void failed(Fault fault) {
                forgotten.fail(fault);
            }
        });
        return forgotten.future();
    }
}
