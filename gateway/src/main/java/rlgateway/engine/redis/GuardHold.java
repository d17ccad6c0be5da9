package rlgateway.engine.redis;

import java.nio.DoubleBuffer;
import rlgateway.engine.Claim;
import rlgateway.engine.Micros;
import rlgateway.engine.Standing;
import rlgateway.engine.redis.Script.Instruction;

/** A claim on a guard. All that it can take is a closed guard's probe. */
final class GuardHold implements Hold {
    private final Claim.Guard claim;
    private final StoreKey key;
    private final long id;
    private final int overdueHere;
    private final Outbox outbox;
    private long latencyMillis;
    private long retry;
    private long probeWasDue;
    private long nextProbe;

    GuardHold(Claim.Guard claim, StoreKey key, long id, int overdueHere, Outbox outbox) {
        this.claim = claim;
        this.key = key;
        this.id = id;
        this.overdueHere = overdueHere;
        this.outbox = outbox;
    }

    @Override
    public int lane() {
        return key.lane();
    }

    @Override
    public void write(Call call, int more) {
        TrackerClient.withSettings(call, Instruction.GUARD, key, more, claim.tracker())
                .number(id)
                .number(claim.thresholdMillis())
                .number(overdueHere)
                .expect(4, 4);
    }

    @Override
    public void read(long now, DoubleBuffer reply) {
        latencyMillis = (long) reply.get();
        retry = (long) reply.get();
        probeWasDue = (long) reply.get();
        nextProbe = (long) reply.get();
    }

    @Override
    public boolean denied() {
        return retry > 0;
    }

    @Override
    public Standing standing(boolean allowed) {
        return new Standing(claim, denied(), 0, 0, Micros.toMillis(retry), latencyMillis);
    }

    @Override
    public void undo() {
        if (nextProbe != probeWasDue) {
            outbox.add(
                    key.lane(),
                    call -> call.instruction(
                            Instruction.RETURN_PROBE,
                            key,
                            TrackerClient.ttl(claim.tracker()),
                            id,
                            probeWasDue,
                            nextProbe));
        }
    }
}
