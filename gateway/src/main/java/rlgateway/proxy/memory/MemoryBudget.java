package rlgateway.proxy.memory;

import java.util.concurrent.atomic.AtomicLong;
import rlgateway.rules.Events;

/** The bytes that all the connections of the process hold beyond their own allowances. */
public final class MemoryBudget {
    /** How full the budget may be for each use. What has not begun is refused first, so that what has can finish. */
    enum Use {
        NEW_REQUEST(30),
        OPEN_REQUEST(40),
        /** Bytes on their way through the parser. Refusing them costs a connection all its requests. */
        READING(45);

        private final int percent;

        Use(int percent) {
            this.percent = percent;
        }
    }

    private final long heap;
    private final Events events;
    private final AtomicLong used = new AtomicLong();

    public MemoryBudget(long heap, Events events) {
        this.heap = heap;
        this.events = events;
    }

    public long used() {
        return used.get();
    }

    boolean take(long bytes, Use use) {
        long limit = heap * use.percent / 100;
        if (used.addAndGet(bytes) <= limit) {
            return true;
        }
        used.addAndGet(-bytes);
        events.warn("request_memory_full", "limit_bytes", limit, "hint", "give the gateway a larger heap");
        return false;
    }

    void giveBack(long bytes) {
        used.addAndGet(-bytes);
    }
}
