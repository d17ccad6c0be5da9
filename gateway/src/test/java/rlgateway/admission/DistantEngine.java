package rlgateway.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.engine.Engine;
import rlgateway.engine.EngineError;
import rlgateway.engine.Measurement;
import rlgateway.engine.Scheduler;
import rlgateway.engine.Verdict;
import rlgateway.rules.Tracker;

/** Puts a store at the far end of a line that takes virtual time, and can fail. */
final class DistantEngine implements Engine {
    static final Duration ONE_WAY = Duration.ofMillis(1);
    static final Duration TIMEOUT = Duration.ofMillis(100);

    enum Line {
        SOUND,
        SLOW,
        REQUEST_LOST,
        ANSWER_LOST,
        REFUSED_AT_ONCE,
        INTERNAL_FAULT
    }

    private final Engine store;
    private final Scheduler scheduler;
    final List<String> labels = new ArrayList<>();
    Supplier<Line> line = () -> Line.SOUND;
    boolean canCancel = true;
    int allows;
    int denials;
    boolean closed;

    DistantEngine(Engine store, Scheduler scheduler) {
        this.store = store;
        this.scheduler = scheduler;
    }

    @Override
    public Cancellable decide(List<Claim> claims, String label, Consumer<Verdict> answer) {
        assertThat(closed).as("asked after closing").isFalse();
        labels.add(label);
        Line state = line.get();
        return switch (state) {
            case INTERNAL_FAULT -> throw new IllegalStateException("planted");
            case REFUSED_AT_ONCE -> {
                answer.accept(new Verdict.Undecided(EngineError.IO));
                yield Cancellable.DONE;
            }
            case REQUEST_LOST, ANSWER_LOST -> {
                if (state == Line.ANSWER_LOST) {
                    store.decide(claims, label, DistantEngine::release);
                }
                yield scheduler.after(
                        TIMEOUT.toNanos(), () -> answer.accept(new Verdict.Undecided(EngineError.TIMEOUT)));
            }
            case SOUND, SLOW -> send(claims, answer, ONE_WAY.toNanos() * (state == Line.SLOW ? 40 : 1));
        };
    }

    private Cancellable send(List<Claim> claims, Consumer<Verdict> answer, long oneWay) {
        boolean[] cancelled = {false};
        Consumer<Verdict> reply = verdict -> scheduler.after(oneWay, () -> {
            if (cancelled[0]) {
                release(verdict);
                return;
            }
            allows += verdict instanceof Verdict.Allowed ? 1 : 0;
            denials += verdict instanceof Verdict.Denied ? 1 : 0;
            answer.accept(verdict);
        });
        scheduler.after(oneWay, () -> store.decide(claims, "", reply));
        return () -> cancelled[0] = true;
    }

    private static void release(Verdict verdict) {
        if (verdict instanceof Verdict.Allowed allowed) {
            allowed.permit().release();
        }
    }

    @Override
    public boolean canCancel() {
        return canCancel;
    }

    @Override
    public Measurement measure(Tracker tracker) {
        assertThat(closed).as("measuring after closing").isFalse();
        return store.measure(tracker);
    }

    @Override
    public void reset(Counter counter, Set<Long> windowsMillis, Consumer<Boolean> done) {
        store.reset(counter, windowsMillis, done);
    }

    @Override
    public void close(Runnable then) {
        closed = true;
        then.run();
    }
}
