package rlgateway.engine.redis;

import io.vertx.core.Context;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.EngineError;
import rlgateway.engine.redis.net.Fault;
import rlgateway.engine.redis.net.Topology;
import rlgateway.rules.Events;

/**
 * Gathers one event-loop turn's operations into one call for each lane, and sends them when the turn ends. All calls
 * have the same time limit, so they fall due in order and one timer serves them all.
 */
final class Outbox {
    private final Context context;
    private final Topology topology;
    private final Events events;
    private final Supplier<long[]> header;
    private final long timeoutNanos;
    private final Fault late;
    private final @Nullable Call[] filling;
    private final Queue<Call> open = new ArrayDeque<>();
    private List<Call> unsent = new ArrayList<>();
    private boolean timerSet;
    private long timer = -1;
    private @Nullable Runnable whenIdle;

    Outbox(Context context, Topology topology, int lanes, Duration timeout, Supplier<long[]> header, Events events) {
        this.context = context;
        this.topology = topology;
        this.events = events;
        this.header = header;
        this.timeoutNanos = timeout.toNanos();
        this.late = new Fault(EngineError.TIMEOUT, "no answer in " + timeout.toMillis() + " ms");
        this.filling = new Call[lanes];
    }

    void add(int lane, Operation operation) {
        Call call = filling[lane];
        if (call == null || call.isFull() || call.hasEnded()) {
            call = newCall(lane, System.nanoTime() + timeoutNanos);
            filling[lane] = call;
            open.add(call);
            if (unsent.isEmpty()) {
                // The event loop runs its tasks after it has read from every socket that was ready.
                context.runOnContext(turnEnded -> flush());
            }
            unsent.add(call);
        }
        call.add(operation);
    }

    /** Runs {@code task} once every call, those that others lead to included, has ended. */
    void whenIdle(Runnable task) {
        whenIdle = task;
        ended();
    }

    Topology topology() {
        return topology;
    }

    Call newCall(int lane, long deadline) {
        return new Call(this, lane, deadline, header.get());
    }

    void failed(Call call, Fault fault) {
        if (fault.kind() == EngineError.PROTOCOL) {
            events.warn("redis_refused", "reason", fault.getMessage());
        }
        topology.failed(call.lane(), fault);
    }

    void ended() {
        while (!open.isEmpty() && open.element().hasEnded()) {
            open.remove();
        }
        if (whenIdle != null && open.isEmpty()) {
            Runnable task = whenIdle;
            whenIdle = null;
            context.owner().cancelTimer(timer);
            timerSet = false;
            task.run();
        }
    }

    /** One request's fault must not leave the others of its call without an answer. */
    void callbackThrew(RuntimeException thrown) {
        events.fault(thrown);
    }

    private void flush() {
        List<Call> calls = unsent;
        unsent = new ArrayList<>();
        calls.forEach(call -> filling[call.lane()] = null);
        calls.forEach(Call::send);
        setTimer();
    }

    private void setTimer() {
        Call oldest = open.peek();
        if (!timerSet && oldest != null) {
            timerSet = true;
            long millis = TimeUnit.NANOSECONDS.toMillis(oldest.deadline() - System.nanoTime()) + 1;
            timer = context.owner().setTimer(Math.max(1, millis), id -> expire());
        }
    }

    private void expire() {
        timerSet = false;
        long now = System.nanoTime();
        while (!open.isEmpty() && now - open.element().deadline() >= 0) {
            open.remove().end(late);
        }
        setTimer();
    }
}
