package rlgateway.admission;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import rlgateway.admission.WaitQueues.Ahead;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Claim;
import rlgateway.engine.Engine;
import rlgateway.engine.Permit;
import rlgateway.engine.Standing;
import rlgateway.engine.Verdict;
import rlgateway.rules.Rate;

/**
 * Asks only for what the waiting requests leave over, by lowering each limit by what they wait for. So a newcomer
 * cannot take their tokens, and its denial tells when its own turn would come.
 */
final class Yielding implements Asker {
    private final Function<Claim, Ahead> aheadOf;

    Yielding(Function<Claim, Ahead> aheadOf) {
        this.aheadOf = aheadOf;
    }

    @Override
    public Cancellable ask(Engine engine, List<Claim> claims, String label, Consumer<Verdict> answer) {
        List<Ahead> ahead = new ArrayList<>(claims.size());
        List<Claim> lowered = new ArrayList<>(claims.size());
        for (Claim claim : claims) {
            Ahead before = aheadOf.apply(claim);
            ahead.add(before);
            lowered.add(before.amount() == 0 ? claim : lower(claim, before.amount()));
        }
        return engine.decide(lowered, label, verdict -> {
            if (verdict instanceof Verdict.Allowed allowed) {
                answer.accept(new Verdict.Allowed(
                        new LoweredPermit(allowed.permit(), claims, lowered),
                        restore(allowed.standings(), claims, ahead),
                        allowed.serverId()));
            } else if (verdict instanceof Verdict.Denied denied) {
                answer.accept(new Verdict.Denied(restore(denied.standings(), claims, ahead), denied.serverId()));
            } else {
                answer.accept(verdict);
            }
        });
    }

    private static Claim lower(Claim claim, long amount) {
        if (claim instanceof Claim.Tokens tokens) {
            Rate rate = new Rate(
                    Math.max(0, tokens.rate().limit() - amount), tokens.rate().windowMillis());
            return new Claim.Tokens(tokens.counter(), rate, tokens.cost(), true);
        }
        Claim.Slot slot = (Claim.Slot) claim;
        return new Claim.Slot(slot.counter(), (int) Math.max(0, slot.limit() - amount));
    }

    private static List<Standing> restore(List<Standing> standings, List<Claim> claims, List<Ahead> ahead) {
        List<Standing> restored = new ArrayList<>(standings.size());
        for (int at = 0; at < standings.size(); at++) {
            Standing standing = standings.get(at);
            Claim claim = claims.get(at);
            restored.add(new Standing(
                    claim,
                    standing.denied(),
                    standing.remaining(),
                    standing.resetMillis(),
                    standing.denied() && standing.retryMillis() == 0 && claim instanceof Claim.Tokens tokens
                            ? earliestMillis(tokens, ahead.get(at))
                            : standing.retryMillis(),
                    standing.latencyMillis()));
        }
        return restored;
    }

    /** With more than one limit's worth waiting, each further limit's worth takes a window. */
    private static long earliestMillis(Claim.Tokens claim, Ahead ahead) {
        long windows =
                Math.max(0, ahead.amount() + claim.cost() - 1) / claim.rate().limit();
        return windows * claim.rate().windowMillis() + TimeUnit.NANOSECONDS.toMillis(ahead.firstDueNanos());
    }

    /** The engine knows the claims as they were asked. */
    private record LoweredPermit(Permit permit, List<Claim> claims, List<Claim> lowered) implements Permit {
        @Override
        public void cancel() {
            permit.cancel();
        }

        @Override
        public void correct(Claim.Tokens claim, long used) {
            permit.correct((Claim.Tokens) lowered.get(claims.indexOf(claim)), used);
        }

        @Override
        public void release() {
            permit.release();
        }
    }
}
