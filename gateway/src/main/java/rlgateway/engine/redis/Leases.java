package rlgateway.engine.redis;

import io.vertx.core.Vertx;
import java.nio.DoubleBuffer;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import rlgateway.engine.Claim;
import rlgateway.engine.Micros;
import rlgateway.engine.Standing;
import rlgateway.engine.redis.Script.Instruction;
import rlgateway.engine.redis.net.Fault;

/** One worker's slots. Each is a lease that is renewed while its request runs, so a dead gateway's slots come back. */
final class Leases {
    /** A lease outlasts two renewals that fail. */
    private static final int RENEWALS_PER_LEASE = 4;
    /** Renewals go out as they fall due, so that many long requests do not make one long stall of the store. */
    private static final int TICKS_PER_RENEWAL = 10;

    private final Vertx vertx;
    private final Outbox outbox;
    private final long lengthMicros;
    private final Duration renewEvery;
    /** In the order in which they fall due. The requests in flight bound it. */
    private final Set<Lease> tended = new LinkedHashSet<>();

    private long issued;
    private boolean ticking;
    private boolean closed;

    Leases(Vertx vertx, Outbox outbox, Duration length) {
        this.vertx = vertx;
        this.outbox = outbox;
        this.lengthMicros = Micros.ofMillis(length.toMillis());
        this.renewEvery = length.dividedBy(RENEWALS_PER_LEASE);
    }

    Hold hold(Claim.Slot claim, StoreKey key) {
        return new Lease(claim, key, ++issued);
    }

    void close() {
        closed = true;
    }

    private void tend(Lease lease) {
        lease.dueAt = System.nanoTime() + renewEvery.toNanos();
        tended.add(lease);
        keepTicking();
    }

    private void keepTicking() {
        if (!ticking && !closed && !tended.isEmpty()) {
            ticking = true;
            vertx.setTimer(Math.max(1, renewEvery.toMillis() / TICKS_PER_RENEWAL), id -> tick());
        }
    }

    private void tick() {
        long now = System.nanoTime();
        while (!closed && !tended.isEmpty() && now - tended.iterator().next().dueAt >= 0) {
            Lease due = tended.iterator().next();
            tended.remove(due);
            due.fellDue();
        }
        ticking = false;
        keepTicking();
    }

    private final class Lease implements Hold {
        private final Claim.Slot claim;
        private final StoreKey key;
        private final long number;
        private long heldBefore = -1;
        private long dueAt;
        private boolean released;
        private int releasesLeft;

        Lease(Claim.Slot claim, StoreKey key, long number) {
            this.claim = claim;
            this.key = key;
            this.number = number;
        }

        @Override
        public int lane() {
            return key.lane();
        }

        @Override
        public void write(Call call, int more) {
            call.instruction(Instruction.SLOT, key, more, claim.limit(), number, lengthMicros)
                    .expect(1, 1);
        }

        @Override
        public void read(long now, DoubleBuffer reply) {
            heldBefore = (long) reply.get();
        }

        @Override
        public boolean denied() {
            return heldBefore >= claim.limit();
        }

        @Override
        public Standing standing(boolean allowed) {
            long left = claim.limit() - Math.max(0, heldBefore) - (allowed ? 1 : 0);
            return new Standing(claim, denied(), Math.max(0, left), 0, 0, 0);
        }

        @Override
        public void taken() {
            releasesLeft = RENEWALS_PER_LEASE;
            tend(this);
        }

        /** Sending this twice does no harm, so after a failure it is tried again until the lease would have ended. */
        @Override
        public void release() {
            released = true;
            tended.remove(this);
            outbox.add(key.lane(), new Operation() {
                @Override
                public void write(Call call) {
                    call.instruction(Instruction.RELEASE, key, number, 0, 0, 0);
                }

                @Override
                public void failed(Fault fault) {
                    if (--releasesLeft > 0) {
                        tend(Lease.this);
                    }
                }
            });
        }

        private void fellDue() {
            if (released) {
                release();
                return;
            }
            outbox.add(key.lane(), call -> call.instruction(Instruction.RENEW, key, number, lengthMicros, 0, 0));
            tend(this);
        }
    }
}
