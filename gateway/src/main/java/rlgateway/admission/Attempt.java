package rlgateway.admission;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Cancellable;
import rlgateway.engine.Claim;
import rlgateway.engine.Engine;
import rlgateway.engine.EngineError;
import rlgateway.engine.Standing;
import rlgateway.engine.Verdict;
import rlgateway.rules.Outcome;
import rlgateway.rules.Protection;
import rlgateway.rules.Rate;
import rlgateway.rules.Scope;

/**
 * One try for one verdict over both scopes: reserve the local rules, make one remote call, then keep or cancel the
 * reservation. It then holds what was granted.
 */
final class Attempt {
    /** Hears how an attempt ends, once. */
    interface Listener {
        /** @param denials the claims that could not be met */
        void decided(Decision decision, List<Standing> denials);

        /** Nothing is held any more. */
        void faulted(RuntimeException fault);
    }

    private static final Decision UNPROTECTED =
            new Decision(true, Outcome.UNPROTECTED, null, List.of(), 0, List.of(), null, null);

    private final Admission admission;
    private final Claims claims;
    private final Asker asker;
    private final boolean shadow;
    private final Listener listener;
    private final Holdings holdings = new Holdings();
    private @Nullable Verdict localVerdict;
    private Cancellable call = Cancellable.DONE;
    private List<Standing> denials = List.of();
    private boolean ended;

    /** @param shadow keeps the attempt from moving the breaker, which would change the verdicts of others */
    Attempt(Admission admission, Claims claims, Asker asker, boolean shadow, Listener listener) {
        this.admission = admission;
        this.claims = claims;
        this.asker = asker;
        this.shadow = shadow;
        this.listener = listener;
    }

    Holdings holdings() {
        return holdings;
    }

    void start(String label) {
        Decision decision;
        try {
            decision = begin(label);
        } catch (RuntimeException fault) {
            fail(fault);
            return;
        }
        if (decision != null) {
            end(decision);
        }
    }

    /** Gives up, if there is no decision yet. */
    void abort() {
        if (!ended) {
            ended = true;
            call.cancel();
            holdings.cancel();
        }
    }

    /** Null if the remote engine has been asked. */
    private @Nullable Decision begin(String label) {
        if (!claims.missingKeys().isEmpty()) {
            return new Decision(false, Outcome.DENIED, null, claims.missingKeys(), 0, List.of(), null, null);
        }
        if (claims.all().isEmpty()) {
            return UNPROTECTED;
        }
        Engine remote = admission.remote;
        if (remote == null) {
            return byConfiguredEngine(askLocal(claims.all()));
        }
        List<Claim> local = claims.in(Scope.LOCAL);
        if (!local.isEmpty() && askLocal(local) instanceof Verdict.Denied denied) {
            return denial(denied, Outcome.DENIED, null, null);
        }
        if (local.size() == claims.all().size()) {
            return consent(Outcome.ALLOWED, null, null, null);
        }
        if (shadow ? admission.breaker.isOpen() : !admission.breaker.letsThrough()) {
            return byPolicy(EngineError.BREAKER);
        }
        call = asker.ask(remote, claims.in(Scope.ENGINE), label, this::remoteAnswered);
        return null;
    }

    private Verdict askLocal(List<Claim> asked) {
        asker.ask(admission.shared.local, asked, "", verdict -> localVerdict = verdict);
        Verdict verdict = requireNonNull(localVerdict);
        holdings.add(verdict);
        return verdict;
    }

    private void remoteAnswered(Verdict verdict) {
        Decision decision;
        try {
            holdings.add(verdict);
            if (verdict instanceof Verdict.Undecided undecided) {
                if (!shadow) {
                    admission.breaker.failed(undecided.cause());
                }
                decision = byPolicy(undecided.cause());
            } else {
                if (!shadow) {
                    admission.breaker.succeeded();
                }
                admission.shared.remoteLatencies.note(verdict);
                decision = byConfiguredEngine(verdict);
            }
        } catch (RuntimeException fault) {
            fail(fault);
            return;
        }
        end(decision);
    }

    private Decision byConfiguredEngine(Verdict verdict) {
        return verdict instanceof Verdict.Allowed allowed
                ? consent(Outcome.ALLOWED, "allow", null, allowed.serverId())
                : denial((Verdict.Denied) verdict, Outcome.DENIED, "deny", null);
    }

    private Decision byPolicy(EngineError cause) {
        Protection protection = claims.protection();
        return switch (protection.fail()) {
            case OPEN -> consent(Outcome.FAIL_OPEN, null, cause, null);
            case CLOSE -> {
                holdings.cancel();
                yield new Decision(false, Outcome.FAIL_CLOSE, null, List.of(), 0, List.of(), cause, null);
            }
            case LOCAL -> {
                List<Claim> shares = new ArrayList<>();
                for (Claim claim : claims.in(Scope.ENGINE)) {
                    shares.add(share(claim, protection.failLocalShare()));
                }
                yield askLocal(shares) instanceof Verdict.Denied denied
                        ? denial(denied, Outcome.FAIL_LOCAL, null, cause)
                        : consent(Outcome.FAIL_LOCAL, null, cause, null);
            }
        };
    }

    /** A share is rounded down, but always has room for one request. */
    private static Claim share(Claim claim, double share) {
        if (claim instanceof Claim.Tokens tokens) {
            long limit =
                    Math.max(Math.max(1, tokens.cost()), share(tokens.rate().limit(), share));
            return new Claim.Tokens(
                    tokens.counter(), new Rate(limit, tokens.rate().windowMillis()), tokens.cost());
        }
        return claim instanceof Claim.Slot slot
                ? new Claim.Slot(slot.counter(), (int) Math.max(1, share(slot.limit(), share)))
                : claim;
    }

    private static long share(long limit, double share) {
        // 100 * 0.29 is 28.999999999999996.
        return (long) Math.nextUp(Math.nextUp(limit * share));
    }

    private Decision consent(
            Outcome outcome, @Nullable String verdict, @Nullable EngineError error, @Nullable String serverId) {
        return new Decision(true, outcome, verdict, List.of(), 0, rates(holdings.standings()), error, serverId);
    }

    private Decision denial(
            Verdict.Denied denied, Outcome outcome, @Nullable String verdict, @Nullable EngineError error) {
        List<Standing> standings = denied.standings();
        if (!holdings.standings().isEmpty()) {
            standings = new ArrayList<>(holdings.standings());
            standings.replaceAll(Attempt::beforeSpending);
            standings.addAll(denied.standings());
            holdings.cancel();
        }
        List<String> rules = new ArrayList<>(2);
        denials = new ArrayList<>(2);
        long retryMillis = 0;
        for (Standing standing : standings) {
            if (standing.denied()) {
                denials.add(standing);
                retryMillis = Math.max(retryMillis, standing.retryMillis());
                if (!rules.contains(standing.claim().rule())) {
                    rules.add(standing.claim().rule());
                }
            }
        }
        return new Decision(false, outcome, verdict, rules, retryMillis, rates(standings), error, denied.serverId());
    }

    private static Standing beforeSpending(Standing standing) {
        return standing.claim() instanceof Claim.Tokens tokens
                ? new Standing(tokens, false, standing.remaining() + tokens.cost(), standing.resetMillis(), 0, 0)
                : standing;
    }

    private static List<Standing> rates(List<Standing> standings) {
        for (int at = 0; at < standings.size(); at++) {
            if (!(standings.get(at).claim() instanceof Claim.Tokens)) {
                List<Standing> rates = new ArrayList<>(standings);
                rates.removeIf(standing -> !(standing.claim() instanceof Claim.Tokens));
                return rates;
            }
        }
        return standings;
    }

    private void end(Decision decision) {
        ended = true;
        listener.decided(decision, denials);
    }

    private void fail(RuntimeException fault) {
        if (ended) {
            // It came up through an engine that answered at once, from the listener: that is the caller's own.
            throw fault;
        }
        abort();
        listener.faulted(fault);
    }
}
