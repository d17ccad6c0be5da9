package rlgateway.engine.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.engine.redis.TestWorker.hourly;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import rlgateway.engine.Claim;
import rlgateway.engine.Standing;
import rlgateway.engine.Verdict;
import rlgateway.rules.Rate;

/** What the engine spares the store: one call for a turn, and none for a denial that is sure. */
class FewCallsTest {
    private static final RedisServer SERVER = RedisServer.start();

    private final AtomicLong nanos = new AtomicLong();
    private final RedisService service = TestWorker.onClock(TestWorker.settings(SERVER), nanos::get);
    private final TestWorker worker = new TestWorker(service);
    private final TestWorker other = new TestWorker(service);
    private final Claim.Tokens one = hourly("a", 1);

    @AfterEach
    void closeWorkers() {
        worker.close();
        other.close();
    }

    @AfterAll
    static void stopServer() {
        SERVER.close();
    }

    @Test
    void theDecisionsAndReportsOfATurnShareOneCall() {
        var verdicts = new ArrayList<Verdict>();
        assertThat(callsFor(() -> worker.run(() -> {
                    for (int request = 0; request < 50; request++) {
                        worker.engine.decide(List.of(hourly("hot", 20)), "", verdicts::add);
                        worker.engine
                                .measure(TestWorker.tracker("t", Duration.ofSeconds(9), 8, 2))
                                .report(3);
                    }
                })))
                .isEqualTo(1);
        assertThat(verdicts.subList(0, 20)).allMatch(Verdict.Allowed.class::isInstance);
        assertThat(verdicts.subList(20, 50)).allMatch(Verdict.Denied.class::isInstance);
    }

    @Test
    void aLargeTurnIsCutIntoBoundedCalls() {
        List<List<Claim>> requests = Collections.nCopies(5000, List.of(hourly("a", 4000), hourly("b", 9999)));
        assertThat(callsFor(() -> assertThat(worker.decideTogether(requests))
                        .filteredOn(Verdict.Allowed.class::isInstance)
                        .hasSize(4000)))
                .isEqualTo(50);
    }

    @Test
    void aCallbackThatThrowsCostsTheOthersNothing() {
        var verdicts = new ArrayList<Verdict>();
        worker.run(() -> {
            worker.engine.decide(List.of(one), "", verdict -> {
                throw new IllegalStateException();
            });
            worker.engine.decide(List.of(hourly("b", 7)), "", verdicts::add);
        });
        assertThat(((Verdict.Allowed) verdicts.get(0)).standings().get(0).remaining())
                .isEqualTo(6);
    }

    @Test
    void aSureDenialIsAnsweredFromMemoryForASecond() {
        spendAndBeDenied(one);
        pass(Duration.ofMillis(999));
        assertThat(callsFor(() -> assertThat(standings(worker.decide(one)))
                        .containsExactly(new Standing(one, true, 0, 3_539_001, 3_539_001, 0))))
                .isZero();
        pass(Duration.ofMillis(1));
        assertThat(callsFor(() -> worker.decide(one))).isEqualTo(1);
    }

    @Test
    void memoryEndsWhenTheTokensReturn() {
        var claim = new Claim.Tokens(one.counter(), new Rate(1, 60_300), 1);
        spendAndBeDenied(claim);
        pass(Duration.ofMillis(300));
        assertThat(worker.allows(claim)).isTrue();
    }

    @Test
    void theOtherClaimsOfAKnownDenialAreShownAndNotSpent() {
        spendAndBeDenied(one);
        worker.decide(hourly("b", 5));
        for (int request = 0; request < 2; request++) {
            assertThat(standings(worker.decide(hourly("b", 5), one, hourly("c", 9))))
                    .extracting(Standing::remaining)
                    .containsExactly(4L, 0L, 9L);
        }
    }

    @Test
    void aDenialUnderOneLimitSaysNothingOfAnother() {
        spendAndBeDenied(one);
        assertThat(worker.allows(hourly("a", 2))).isTrue();
    }

    @Test
    void anotherWorkersRefundIsSeenAtOnce() {
        var provisional = new Claim.Tokens(one.counter(), one.rate(), 1, true);
        Verdict.Allowed first = spendAndBeDenied(provisional);
        other.run(() -> first.permit().correct(provisional, 0));
        assertThat(worker.allows(provisional)).isTrue();
    }

    @Test
    void anotherWorkersCancelledReservationIsSeenAtOnce() {
        var reservation = (Verdict.Allowed) other.decide(one);
        assertThat(worker.allows(one)).isFalse();
        other.run(reservation.permit()::cancel);
        assertThat(worker.allows(one)).isTrue();
    }

    @Test
    void aResetOnAnyWorkerEndsTheMemory() {
        spendAndBeDenied(one);
        assertThat(other.reset(one)).isTrue();
        assertThat(worker.allows(one)).isTrue();
    }

    @Test
    void theMemoryIsBounded() {
        List<List<Claim>> requests = IntStream.range(0, 9000)
                .mapToObj(key -> List.<Claim>of(hourly("k" + key, 1)))
                .toList();
        worker.decideTogether(requests);
        pass(Duration.ofMinutes(1));
        worker.decideTogether(requests);
        assertThat(callsFor(() -> worker.decide(hourly("k8999", 1)))).isZero();
        assertThat(callsFor(() -> worker.decide(hourly("k0", 1)))).isEqualTo(1);
    }

    private Verdict.Allowed spendAndBeDenied(Claim.Tokens claim) {
        var allowed = (Verdict.Allowed) other.decide(claim);
        pass(Duration.ofMinutes(1));
        assertThat(worker.decide(claim)).isInstanceOf(Verdict.Denied.class);
        return allowed;
    }

    private void pass(Duration time) {
        nanos.addAndGet(time.toNanos());
    }

    private static List<Standing> standings(Verdict denied) {
        return ((Verdict.Denied) denied).standings();
    }

    private static long callsFor(Runnable work) {
        long before = SERVER.scriptCalls();
        work.run();
        return SERVER.scriptCalls() - before;
    }
}
