package rlgateway.app.offline;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.engine.Engine;
import rlgateway.engine.EngineError;
import rlgateway.engine.Measurement;
import rlgateway.engine.Verdict;
import rlgateway.rules.Tracker;

/** A remote engine that answers at once, and can be made to give no decision. */
final class StandInEngine implements Engine {
    private final Engine store;
    private boolean down;

    StandInEngine(Engine store) {
        this.store = store;
    }

    void down(boolean down) {
        this.down = down;
    }

    @Override
    public Cancellable decide(List<Claim> claims, String label, Consumer<Verdict> answer) {
        if (!down) {
            return store.decide(claims, label, answer);
        }
        answer.accept(new Verdict.Undecided(EngineError.IO));
        return Cancellable.DONE;
    }

    @Override
    public Measurement measure(Tracker tracker) {
        return store.measure(tracker);
    }

    @Override
    public void reset(Counter counter, Set<Long> windowsMillis, Consumer<Boolean> done) {
        store.reset(counter, windowsMillis, done);
    }

    @Override
    public void close(Runnable closed) {
        store.close(closed);
    }
}
