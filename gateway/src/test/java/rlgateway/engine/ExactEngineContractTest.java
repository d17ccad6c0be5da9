package rlgateway.engine;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import rlgateway.rules.Rate;
import rlgateway.rules.Tracker;

/** What the engines that keep exact windows do as well: standings, corrections, slots, hangs, probes and reset. */
public abstract class ExactEngineContractTest extends EngineContractTest {
    private static final Duration MICROSECOND = Duration.ofNanos(1000);

    @Test
    void retryAfterIsExact() {
        Claim claim = tokens("retry", "a", 1, ofSeconds(10), 1);
        assertThat(allowed(claim).standings()).containsExactly(new Standing(claim, false, 0, 10_000, 0, 0));
        advance(ofMillis(400));
        assertThat(denied(claim)).containsExactly(new Standing(claim, true, 0, 9600, 9600, 0));
        advance(ofMillis(9600).minus(MICROSECOND));
        assertThat(denied(claim).get(0).retryMillis()).isEqualTo(1);
        advance(MICROSECOND);
        assertThat(allows(claim)).isTrue();
    }

    @Test
    void aCostlyClaimWaitsForAllItsTokens() {
        for (int spend = 0; spend < 3; spend++) {
            allowed(tokens("costly", "a", 4, MINUTE, 1));
            advance(ofSeconds(10));
        }
        Claim costly = tokens("costly", "a", 4, MINUTE, 3);
        Claim other = tokens("other", "a", 7, MINUTE, 2);
        assertThat(denied(costly, other))
                .containsExactly(
                        new Standing(costly, true, 1, 30_000, 40_000, 0), new Standing(other, false, 7, 0, 0, 0));
    }

    @Test
    void aLimitBelowTheCostDeniesWithoutATime() {
        assertThat(denied(tokens("none", "a", 0, MINUTE, 1)).get(0).retryMillis())
                .isZero();
        assertThat(allows(slot("none", 0))).isFalse();
    }

    @Test
    void aClientThatPacesItselfIsNeverDenied() {
        for (int perSecond : new int[] {1, 10}) {
            Claim claim = tokens("paced" + perSecond, "a", perSecond, SECOND, 1);
            for (int request = 0; request < 35; request++) {
                allowed(claim);
                advance(SECOND.dividedBy(perSecond));
            }
        }
    }

    @Test
    void aCountSurvivesAChangeOfLimit() {
        assertThat(allowedOf(5, tokens("plan", "a", 3, MINUTE, 1))).isEqualTo(3);
        assertThat(allowedOf(5, tokens("plan", "a", 5, MINUTE, 1))).isEqualTo(2);
        assertThat(denied(tokens("plan", "a", 2, MINUTE, 1)).get(0).remaining()).isZero();
    }

    @Test
    void agreesWithAListOfTimestamps() {
        for (long seed = 0; seed < 4; seed++) {
            compareWithTimestamps(seed, 150);
        }
    }

    /** Never more than the limit in any span, no token more than a 32nd of the window late, nothing spent on a denial. */
    protected final void compareWithTimestamps(long seed, int requests) {
        Random random = new Random(seed);
        List<NaiveWindow> windows = new ArrayList<>();
        for (int bucket = 0; bucket < 3; bucket++) {
            Rate rate = new Rate(1 + random.nextInt(random.nextBoolean() ? 5 : 80), 1000 + random.nextInt(3000));
            windows.add(new NaiveWindow(counter("naive" + seed + "-" + bucket, "a"), rate));
        }
        long now = 0;
        for (int request = 0; request < requests; request++) {
            long gap = random.nextInt(random.nextInt(10) == 0 ? 900_000 : 40_000);
            now += gap;
            advance(MICROSECOND.multipliedBy(gap));
            int first = random.nextInt(windows.size());
            List<NaiveWindow> asked = windows.subList(first, first + 1 + random.nextInt(windows.size() - first));
            Claim[] claims = asked.stream().map(window -> window.claim(random)).toArray(Claim[]::new);
            Verdict verdict = decide(claims);
            List<Standing> standings = verdict instanceof Verdict.Denied denied
                    ? denied.standings()
                    : ((Verdict.Allowed) verdict).standings();
            assertThat(standings.stream().noneMatch(Standing::denied)).isEqualTo(verdict instanceof Verdict.Allowed);
            for (int at = 0; at < claims.length; at++) {
                asked.get(at).check(standings.get(at), verdict instanceof Verdict.Allowed, now, "seed " + seed);
            }
        }
    }

    @Test
    void cancelGivesEverythingBackOnce() {
        Claim[] claims = {provisional("undo", 2, 1), slot("undo", 2)};
        allowed(claims);
        Permit permit = allowed(claims).permit();
        assertThat(allows(claims)).isFalse();
        run(() -> {
            permit.cancel();
            permit.cancel();
            permit.release();
        });
        assertThat(allowedOf(3, claims[0])).isEqualTo(1);
        assertThat(allowedOf(3, claims[1])).isEqualTo(1);
    }

    @Test
    void releaseFreesSlotsOnceAndKeepsTokens() {
        Claim[] claims = {provisional("held", 3, 1), slot("held", 2)};
        assertThat(allowed(claims).standings().get(1).remaining()).isEqualTo(1);
        Permit permit = allowed(claims).permit();
        assertThat(denied(claims)).extracting(Standing::denied).containsExactly(false, true);
        run(() -> {
            permit.release();
            permit.release();
            permit.cancel();
        });
        assertThat(allowedOf(3, claims[1])).isEqualTo(1);
        assertThat(allowedOf(3, claims[0])).isEqualTo(1);
    }

    @Test
    void aDenialTakesNoSlot() {
        Claim tokens = tokens("empty", "a", 1, MINUTE, 1);
        allowed(tokens);
        assertThat(allowedOf(3, slot("free", 2), tokens)).isZero();
        assertThat(allowedOf(3, slot("free", 2))).isEqualTo(2);
    }

    @Test
    void aRefundComesOutOfTheReservationAndNotOfLaterSpends() {
        Claim.Tokens reserved = provisional("refund", 100, 60);
        Permit permit = allowed(reserved).permit();
        advance(ofSeconds(30));
        allowed(provisional("refund", 100, 40));
        run(() -> permit.correct(reserved, 10));
        assertThat(remaining("refund")).isEqualTo(50);
        advance(ofSeconds(30));
        assertThat(remaining("refund")).isEqualTo(60);
    }

    @Test
    void aReservationThatHasExpiredRefundsNothing() {
        Claim.Tokens reserved = provisional("late", 100, 60);
        Permit permit = allowed(reserved).permit();
        advance(ofSeconds(61));
        allowed(provisional("late", 100, 90));
        run(() -> permit.correct(reserved, 0));
        assertThat(remaining("late")).isEqualTo(10);
    }

    @Test
    void useAboveTheReservationIsDebtForOneWindow() {
        for (long used : new long[] {250, Long.MAX_VALUE}) {
            Claim.Tokens reserved = provisional("debt" + used, 100, 10);
            Permit permit = allowed(reserved).permit();
            advance(ofSeconds(20));
            run(() -> permit.correct(reserved, used));
            assertThat(denied(reserved)).containsExactly(new Standing(reserved, true, 0, 40_000, 60_000, 0));
            advance(MINUTE);
            assertThat(remaining("debt" + used)).isEqualTo(100);
        }
    }

    @Test
    void resetForgetsOneKey() {
        Claim[] ann = {tokens("reset", "ann", 1, MINUTE, 1), tokens("reset", "ann", 1, ofSeconds(10), 1)};
        Claim bob = tokens("reset", "bob", 1, MINUTE, 1);
        allowed(ann);
        allowed(bob);
        assertThat(allows(ann)).isFalse();
        assertThat(this.<Boolean>ask(done -> engine().reset(counter("reset", "ann"), Set.of(60_000L, 10_000L), done)))
                .isTrue();
        assertThat(allowedOf(2, ann)).isEqualTo(1);
        assertThat(allows(bob)).isFalse();
    }

    @Test
    void aHangClosesAGuardWithoutAnySample() {
        Tracker tracker = tracker("hang", 8, 3);
        List<Measurement> hung = waiting(tracker, 3);
        pass(ofMillis(99));
        assertThat(allows(guard(tracker, 100))).isTrue();
        pass(ofMillis(1));
        assertThat(allows(guard(tracker, 100))).isFalse();
        assertThat(allows(guard(tracker, 500))).isTrue();
        run(hung.get(0)::discard);
        assertThat(allowedOf(3, guard(tracker, 100))).isEqualTo(3);
    }

    @Test
    void enoughOverdueRequestsCloseAGuardAmongFastReplies() {
        Tracker tracker = tracker("mixed", 4, 2);
        List<Measurement> hung = waiting(tracker, 4);
        pass(ofMillis(100));
        report(tracker, 5, 5, 5, 5);
        assertThat(allows(guard(tracker, 100))).isFalse();
        run(hung.get(0)::discard);
        assertThat(allowedOf(3, guard(tracker, 100))).isEqualTo(3);
    }

    @Test
    void waitingForTheClientIsNeverOverdue() {
        Tracker tracker = tracker("upload", 8, 2);
        List<Measurement> uploads = waiting(tracker, 2);
        pass(ofMillis(60));
        run(() -> uploads.forEach(Measurement::paused));
        pass(ofSeconds(5));
        assertThat(allows(guard(tracker, 100))).isTrue();
        run(() -> uploads.forEach(upload -> upload.waiting(ofMillis(60).toNanos())));
        pass(ofMillis(39));
        assertThat(allows(guard(tracker, 100))).isTrue();
        pass(ofMillis(1));
        assertThat(allows(guard(tracker, 100))).isFalse();
    }

    @Test
    void aClosedGuardProbesLessOftenAsTimeGoesOn() {
        Tracker tracker = tracker("probes", 8, 2);
        report(tracker, 500, 500);
        Claim guard = guard(tracker, 100);
        for (long gap : new long[] {100, 100, 100, 100, 100, 125}) {
            assertThat(denied(guard).get(0).retryMillis()).isEqualTo(gap);
            advance(ofMillis(gap).minus(MICROSECOND));
            assertThat(allows(guard)).isFalse();
            advance(MICROSECOND);
            assertThat(allowedOf(3, guard)).isEqualTo(1);
        }
        advance(ofSeconds(10));
        allowed(guard);
        assertThat(denied(guard).get(0).retryMillis()).isEqualTo(1000);
    }

    @Test
    void aProbeIsLeftToAnotherRequestIfThisOneDoesNotStart() {
        Tracker tracker = tracker("spared", 8, 2);
        report(tracker, 500, 500);
        Claim guard = guard(tracker, 100);
        Claim shadow = new Claim.Guard(guard.rule(), tracker, 100, true);
        Claim empty = tokens("empty", "a", 1, MINUTE, 1);
        allowed(empty);
        denied(guard);
        denied(shadow);
        advance(ofMillis(100));

        denied(guard, empty);
        denied(guard, guard(tracker, 200));
        assertThat(allowedOf(2, shadow)).isEqualTo(1);
        run(allowed(guard).permit()::cancel);

        assertThat(allowedOf(3, guard)).isEqualTo(1);
    }

    private void pass(Duration time) {
        advance(time);
        flush();
    }

    private List<Measurement> waiting(Tracker tracker, int requests) {
        List<Measurement> measurements = new ArrayList<>();
        run(() -> {
            for (int request = 0; request < requests; request++) {
                measurements.add(engine().measure(tracker));
                measurements.get(request).waiting(0);
            }
        });
        return measurements;
    }

    private Claim.Slot slot(String bucket, int limit) {
        return new Claim.Slot(counter(bucket, "a"), limit);
    }

    private Claim.Tokens provisional(String bucket, long limit, long cost) {
        return new Claim.Tokens(counter(bucket, "a"), new Rate(limit, MINUTE.toMillis()), cost, true);
    }

    private long remaining(String bucket) {
        return denied(provisional(bucket, 100, 101)).get(0).remaining();
    }
}
