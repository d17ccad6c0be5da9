package rlgateway.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import rlgateway.rules.Key;
import rlgateway.rules.Rate;
import rlgateway.rules.Scope;
import rlgateway.rules.Tracker;

/** What every engine does: rates, costs, guards and reports. Names differ between tests, so a server can be shared. */
public abstract class EngineContractTest {
    protected static final Duration SECOND = Duration.ofSeconds(1);
    protected static final Duration MINUTE = Duration.ofMinutes(1);

    private final String suffix = "-" + UUID.randomUUID().toString().substring(0, 8);

    /** The same instance throughout a test. */
    protected abstract Engine engine();

    /** Moves the engine's time, which otherwise stands still. */
    protected abstract void advance(Duration time);

    /** Runs a step on the engine's thread, and waits for it. */
    protected void onWorker(Runnable step) {
        step.run();
    }

    /** Waits until reports, releases, corrections and overdue requests are known where the engine decides. */
    protected void flush() {}

    @Test
    void admitsTheWholeLimitAtOnceAndNoMore() {
        Claim claim = tokens("burst", "a", 30, MINUTE, 1);
        assertThat(allowedOf(35, claim)).isEqualTo(30);
    }

    @Test
    void admitsExactlyTheLimitOfRequestsThatRace() {
        Claim claim = tokens("race", "a", 10, MINUTE, 1);
        List<CompletableFuture<Verdict>> verdicts = new ArrayList<>();
        onWorker(() -> {
            for (int request = 0; request < 50; request++) {
                CompletableFuture<Verdict> verdict = new CompletableFuture<>();
                verdicts.add(verdict);
                engine().decide(List.of(claim), "", verdict::complete);
            }
        });
        List<Verdict> all = verdicts.stream().map(EngineContractTest::await).toList();
        assertThat(all).filteredOn(Verdict.Allowed.class::isInstance).hasSize(10);
        assertThat(all).filteredOn(Verdict.Denied.class::isInstance).hasSize(40);
    }

    @Test
    void tokensReturnAfterTheWindowAndNotBefore() {
        Claim claim = tokens("window", "a", 2, MINUTE, 1);
        assertThat(allowedOf(3, claim)).isEqualTo(2);
        advance(Duration.ofSeconds(20));
        assertThat(allows(claim)).isFalse();
        advance(Duration.ofSeconds(42));
        assertThat(allowedOf(3, claim)).isEqualTo(2);
    }

    @Test
    void chargesTheCost() {
        assertThat(allowedOf(3, tokens("cost", "a", 10, MINUTE, 4))).isEqualTo(2);
        assertThat(allowedOf(3, tokens("cost", "a", 10, MINUTE, 1))).isEqualTo(2);
    }

    @Test
    void aDenialSpendsNothing() {
        Claim everything = tokens("everything", "a", 10, MINUTE, 1);
        Claim special = tokens("special", "a", 3, MINUTE, 1);
        assertThat(allowedOf(5, everything, special)).isEqualTo(3);
        assertThat(allowedOf(8, everything)).isEqualTo(7);
    }

    @Test
    void keepsTwoWindowsOfOneKeyApart() {
        Claim[] both = {tokens("two", "a", 2, Duration.ofSeconds(10), 1), tokens("two", "a", 5, MINUTE, 1)};
        assertThat(allowedOf(10, both)).isEqualTo(2);
        advance(Duration.ofSeconds(11));
        assertThat(allowedOf(3, both)).isEqualTo(2);
        advance(Duration.ofSeconds(11));
        assertThat(allowedOf(3, both)).isEqualTo(1);
    }

    @Test
    void saysWhichClaimsDeniedInTheOrderAsked() {
        Claim roomy = tokens("roomy", "a", 10, MINUTE, 1);
        Claim tight = tokens("tight", "a", 1, MINUTE, 1);
        Claim guard = guard(tracker("quiet", 8, 2), 100);
        assertThat(allowed(roomy, tight, guard).standings())
                .extracting(Standing::claim)
                .containsExactly(roomy, tight, guard);

        List<Standing> standings = denied(roomy, tight, guard);

        assertThat(standings).extracting(Standing::claim).containsExactly(roomy, tight, guard);
        assertThat(standings).extracting(Standing::denied).containsExactly(false, true, false);
        assertThat(standings.get(1).retryMillis()).isBetween(1L, MINUTE.toMillis());
    }

    @Test
    void differentKeysNeverShareACounter() {
        String longText = "x".repeat(20_000);
        List<Counter> counters = new ArrayList<>();
        for (List<String> values : List.of(
                List.of("a"),
                List.of("A"),
                List.of("a\0"),
                List.of("\u0161"),
                List.of("\udc80"),
                List.of("\udc81"),
                List.of("a:b"),
                List.of("a", "b"),
                List.of("ab", ""),
                List.of("", "ab"),
                List.of("a:", "b"),
                List.of("a", ":b"),
                List.of(longText + "1"),
                List.of(longText + "2"))) {
            counters.add(new Counter(name("keys"), new Key(values, false), false, null));
        }
        counters.add(new Counter(name("keys"), new Key(List.of("a"), true), false, null));
        counters.add(new Counter(name("keys"), new Key(List.of("a"), false), true, null));
        counters.add(counter("other", "a"));
        for (Counter counter : counters) {
            assertThat(allowedOf(2, new Claim.Tokens(counter, new Rate(1, MINUTE.toMillis()), 1)))
                    .as("counter %d", counters.indexOf(counter))
                    .isEqualTo(1);
        }
    }

    @Test
    void aLabelChangesNothing() {
        List<Claim> claims = List.of(tokens("label", "a", 1, MINUTE, 1));
        assertThat(this.<Verdict>ask(answer -> engine().decide(claims, "one", answer)))
                .isInstanceOf(Verdict.Allowed.class);
        assertThat(this.<Verdict>ask(answer -> engine().decide(claims, "x".repeat(256), answer)))
                .isInstanceOf(Verdict.Denied.class);
    }

    @Test
    void aGuardClosesOnlyWithEnoughSlowSamples() {
        Tracker tracker = tracker("slow", 8, 3);
        report(tracker, 500, 300);
        assertThat(allows(guard(tracker, 100))).isTrue();
        report(tracker, 400);
        assertThat(denied(guard(tracker, 100)).get(0).latencyMillis()).isEqualTo(300);
    }

    @Test
    void aGuardPassesOnlyBelowItsOwnThreshold() {
        Tracker tracker = tracker("plans", 8, 2);
        report(tracker, 200, 200);
        assertThat(allows(guard(tracker, 200))).isFalse();
        assertThat(allows(guard(tracker, 201))).isTrue();
    }

    @Test
    void oneFastSampleKeepsAGuardOpenUntilItIsPushedOut() {
        Tracker tracker = tracker("lowest", 4, 2);
        report(tracker, 10, 500, 500, 500);
        assertThat(allows(guard(tracker, 100))).isTrue();
        report(tracker, 500);
        assertThat(allows(guard(tracker, 100))).isFalse();
        report(tracker, 10);
        assertThat(allowedOf(3, guard(tracker, 100))).isEqualTo(3);
    }

    @Test
    void samplesExpire() {
        Tracker tracker = tracker("expiry", 8, 2);
        report(tracker, 500, 500);
        assertThat(allows(guard(tracker, 100))).isFalse();
        advance(tracker.ttl().plus(SECOND));
        assertThat(allowedOf(3, guard(tracker, 100))).isEqualTo(3);
    }

    @Test
    void aClosedGuardSpendsNoTokens() {
        Tracker tracker = tracker("shedding", 8, 2);
        report(tracker, 500, 500);
        Claim tokens = tokens("guarded", "a", 2, MINUTE, 1);
        assertThat(allowedOf(5, tokens, guard(tracker, 100))).isZero();
        assertThat(allowedOf(5, tokens)).isEqualTo(2);
    }

    @Test
    void aMeasurementEndsOnce() {
        Tracker tracker = tracker("once", 8, 2);
        run(() -> {
            Measurement twice = engine().measure(tracker);
            twice.report(500);
            twice.report(500);
            Measurement discarded = engine().measure(tracker);
            discarded.discard();
            discarded.report(500);
        });
        assertThat(allows(guard(tracker, 100))).isTrue();
        report(tracker, 500);
        assertThat(allows(guard(tracker, 100))).isFalse();
    }

    protected final String name(String name) {
        return name + suffix;
    }

    protected final Counter counter(String bucket, String key) {
        return new Counter(name(bucket), new Key(List.of(key), false), false, null);
    }

    protected final Claim.Tokens tokens(String bucket, String key, long limit, Duration window, long cost) {
        return new Claim.Tokens(counter(bucket, key), new Rate(limit, window.toMillis()), cost);
    }

    protected final Tracker tracker(String name, int maxSamples, int minSamples) {
        return new Tracker(
                name(name),
                Duration.ofSeconds(30),
                maxSamples,
                minSamples,
                32,
                Tracker.Measure.HEAD,
                false,
                Scope.ENGINE,
                name(name));
    }

    protected final Claim.Guard guard(Tracker tracker, long thresholdMillis) {
        return new Claim.Guard(tracker.name() + "-guard", tracker, thresholdMillis, false);
    }

    /** Runs a step on the engine's thread and waits for its effects. */
    protected final void run(Runnable step) {
        onWorker(step);
        flush();
    }

    protected final void report(Tracker tracker, long... latenciesMillis) {
        run(() -> {
            for (long latency : latenciesMillis) {
                engine().measure(tracker).report(latency);
            }
        });
    }

    protected final <T> T ask(Consumer<Consumer<T>> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        onWorker(() -> question.accept(answer::complete));
        return await(answer);
    }

    private static <T> T await(CompletableFuture<T> answer) {
        return answer.orTimeout(60, TimeUnit.SECONDS).join();
    }

    /** Fails if the engine gives no decision. */
    protected final Verdict decide(Claim... claims) {
        Verdict verdict = ask(answer -> engine().decide(List.of(claims), "", answer));
        assertThat(verdict).isNotInstanceOf(Verdict.Undecided.class);
        return verdict;
    }

    protected final Verdict.Allowed allowed(Claim... claims) {
        Verdict verdict = decide(claims);
        assertThat(verdict).isInstanceOf(Verdict.Allowed.class);
        return (Verdict.Allowed) verdict;
    }

    protected final List<Standing> denied(Claim... claims) {
        Verdict verdict = decide(claims);
        assertThat(verdict).isInstanceOf(Verdict.Denied.class);
        return ((Verdict.Denied) verdict).standings();
    }

    protected final boolean allows(Claim... claims) {
        return decide(claims) instanceof Verdict.Allowed;
    }

    protected final int allowedOf(int requests, Claim... claims) {
        int allowed = 0;
        for (int request = 0; request < requests; request++) {
            allowed += allows(claims) ? 1 : 0;
        }
        return allowed;
    }
}
