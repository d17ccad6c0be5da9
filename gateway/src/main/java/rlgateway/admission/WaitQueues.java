package rlgateway.admission;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Claim;

/** The requests that are waiting, first come first served for each counter, across all workers. */
final class WaitQueues {
    /** Each waiting request keeps a connection open. No one key may take all the room. */
    static final int MOST_PER_COUNTER = 1_000;

    static final int MOST = 10_000;

    /**
     * What stands before a request.
     *
     * @param amount the tokens or slots that earlier requests are waiting for
     * @param firstDueNanos until the first of them tries again
     */
    record Ahead(long amount, long firstDueNanos) {
        static final Ahead NOBODY = new Ahead(0, 0);
    }

    /** One request's place in one queue. */
    static final class Place {
        private final String queue;
        private final long amount;
        private final Runnable becameFirst;
        private volatile long due;

        /** @param becameFirst is run on the thread of the request that left */
        Place(Claim claim, long now, Runnable becameFirst) {
            this.queue = nameOf(claim);
            this.amount = claim instanceof Claim.Tokens tokens ? tokens.cost() : 1;
            this.due = now;
            this.becameFirst = becameFirst;
        }

        void triesAgainAt(long nanos) {
            due = nanos;
        }
    }

    private static final class Queue {
        final Set<Place> places = new LinkedHashSet<>();
        long amount;

        Place first() {
            return places.iterator().next();
        }
    }

    private final Map<String, Queue> queues = new HashMap<>();
    private volatile int size;

    /** A string, since a map stays quick with those even when a client makes their hash codes collide. */
    private static String nameOf(Claim claim) {
        return claim instanceof Claim.Tokens tokens
                ? new String(tokens.counter().encoded(), ISO_8859_1)
                        + tokens.rate().windowMillis()
                : new String(((Claim.Slot) claim).counter().encoded(), ISO_8859_1);
    }

    int size() {
        return size;
    }

    /** @param own the asking request's place, if it has one */
    Ahead ahead(Claim claim, @Nullable Place own, long now) {
        String name = nameOf(claim);
        synchronized (this) {
            Queue queue = queues.get(name);
            if (queue == null) {
                return Ahead.NOBODY;
            }
            long amount = queue.amount;
            if (own != null && own.queue.equals(name)) {
                amount = 0;
                for (Place place : queue.places) {
                    if (place == own) {
                        break;
                    }
                    amount += place.amount;
                }
            }
            return new Ahead(amount, Math.max(0, queue.first().due - now));
        }
    }

    /** @return false if there is no room */
    synchronized boolean join(Place place) {
        if (size >= MOST) {
            return false;
        }
        Queue queue = queues.computeIfAbsent(place.queue, name -> new Queue());
        if (queue.places.size() >= MOST_PER_COUNTER) {
            return false;
        }
        queue.places.add(place);
        queue.amount += place.amount;
        size = size + 1;
        return true;
    }

    synchronized boolean isFirst(Place place) {
        Queue queue = queues.get(place.queue);
        return queue != null && queue.first() == place;
    }

    void leave(Place place) {
        Place next = remove(place);
        if (next != null) {
            next.becameFirst.run();
        }
    }

    /** @return the place that has become the first, if one has */
    private synchronized @Nullable Place remove(Place place) {
        boolean wasFirst = isFirst(place);
        Queue queue = queues.get(place.queue);
        if (queue == null || !queue.places.remove(place)) {
            return null;
        }
        queue.amount -= place.amount;
        size = size - 1;
        if (queue.places.isEmpty()) {
            queues.remove(place.queue);
            return null;
        }
        return wasFirst ? queue.first() : null;
    }
}
