package rlgateway.engine.redis;

import java.nio.DoubleBuffer;
import rlgateway.engine.Claim;
import rlgateway.engine.Micros;
import rlgateway.engine.Standing;
import rlgateway.engine.redis.Script.Instruction;

/** A claim on a window. */
final class TokenHold implements Hold {
    /** Far above any limit, yet an upstream's wildest figures leave a count exact in a double. */
    private static final long MOST_DEBT = 1L << 46;

    private final Claim.Tokens claim;
    private final StoreKey key;
    private final Outbox outbox;
    private final KnownDenials denials;
    private final long askedInEpoch;
    private final long askedAt;
    private boolean denied;
    private long spentAt;
    private long used;
    private long reset;
    private long retry;

    TokenHold(Claim.Tokens claim, StoreKey key, Outbox outbox, KnownDenials denials) {
        this.claim = claim;
        this.key = key;
        this.outbox = outbox;
        this.denials = denials;
        this.askedInEpoch = denials.epoch();
        this.askedAt = denials.now();
    }

    @Override
    public int lane() {
        return key.lane();
    }

    @Override
    public void write(Call call, int more) {
        call.instruction(Instruction.TOKENS, key, more, claim.rate().limit(), window(), claim.cost())
                .expect(2, 4);
    }

    @Override
    public void read(long now, DoubleBuffer reply) {
        spentAt = now;
        used = (long) reply.get();
        reset = (long) reply.get();
        denied = claim.cost() > claim.rate().limit() - used;
        if (denied) {
            retry = (long) reply.get();
            long sinceLastSpend = (long) reply.get();
            denials.remember(claim, askedInEpoch, askedAt, sinceLastSpend, left(0), reset, retry);
        }
    }

    @Override
    public boolean denied() {
        return denied;
    }

    @Override
    public Standing standing(boolean allowed) {
        // A first spend that another lane's denial takes back leaves nothing to return.
        long resetMillis = allowed || used > 0 ? Micros.toMillis(reset) : 0;
        return new Standing(claim, denied, left(allowed ? claim.cost() : 0), resetMillis, Micros.toMillis(retry), 0);
    }

    @Override
    public void undo() {
        correct(0);
    }

    void correct(long actual) {
        if (actual > claim.cost()) {
            long debt = Math.min(actual - claim.cost(), MOST_DEBT);
            change(call -> call.instruction(Instruction.CHARGE, key, window(), debt, 0, 0));
        } else if (actual < claim.cost()) {
            change(call -> call.instruction(Instruction.REFUND, key, window(), claim.cost() - actual, spentAt, 0));
        }
    }

    /** A denial may be on its way from before the change, so the memory is cleared again behind it. */
    private void change(Operation instruction) {
        denials.forget(claim.counter());
        outbox.add(key.lane(), new Operation() {
            @Override
            public void write(Call call) {
                instruction.write(call);
            }

            @Override
            public void answered(long now, DoubleBuffer reply) {
                denials.forget(claim.counter());
            }
        });
    }

    private long left(long taken) {
        return Math.max(0, claim.rate().limit() - used - taken);
    }

    private long window() {
        return Micros.ofMillis(claim.rate().windowMillis());
    }
}
