package rlgateway.admission;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.admission.Rules.bucket;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import rlgateway.admission.DistantEngine.Line;
import rlgateway.engine.Claim;
import rlgateway.rules.Outcome;

class WaitTest extends OnVirtualTime {
    private final Rules onePerSecond = Rules.of(bucket("b").rate(1, SECOND).maxWait(ofSeconds(3)));

    @AfterEach
    void nobodyIsLeftWaiting() {
        time.runUntilIdle();
        assertThat(shared.waiting()).isZero();
    }

    private List<Exchange> burst(int requests, Admission admission, Rules rules) {
        return IntStream.range(0, requests)
                .mapToObj(at -> begin(admission, rules))
                .toList();
    }

    private List<String> timeline(List<Exchange> exchanges) {
        time.runUntilIdle();
        return exchanges.stream()
                .map(it -> (it.proceeds() ? "pass " : "deny ") + it.decidedAt / 1_000_000)
                .toList();
    }

    @Test
    void aBurstIsPacedAndWhatCannotMakeItIsDeniedAtOnce() {
        List<Exchange> burst = burst(6, alone, onePerSecond);
        assertThat(timeline(burst))
                .containsExactly("pass 0", "pass 1000", "pass 2000", "pass 3000", "deny 0", "deny 0");
        assertThat(burst.get(4).decision.retryAfterSeconds()).isEqualTo(4);
        assertThat(((Claim.Tokens) burst.get(4).decision.rates().get(0).claim())
                        .rate()
                        .limit())
                .isEqualTo(1);
    }

    @Test
    void aWaitOfExactlyOneWindowIsEnough() {
        Rules rules = Rules.of(bucket("b").rate(1, SECOND).maxWait(SECOND));
        begin(sharing, rules);
        pass(2);
        assertThat(ask(sharing, rules).proceeds()).isTrue();
    }

    @Test
    void workersShareOneQueueAndOnlyItsFirstAsksTheEngine() {
        Rules rules = Rules.of(bucket("b").rate(2, SECOND).maxWait(ofSeconds(10)));
        Admission other = new Admission(shared, time, remote);
        List<Exchange> exchanges = new ArrayList<>();
        for (int request = 0; request < 12; request++) {
            exchanges.add(begin(request % 2 == 0 ? sharing : other, rules));
            pass(5);
        }
        time.runUntilIdle();
        assertThat(exchanges)
                .allMatch(Exchange::proceeds)
                .map(it -> it.decidedAt)
                .isSorted();
        assertThat(remote.labels).hasSizeLessThanOrEqualTo(3 * 12);
    }

    @Test
    void cheapNewcomersCannotStarveACostlyRequest() {
        Rules cheap = Rules.of(bucket("b").rate(10, SECOND).maxWait(ofMillis(1)));
        Rules costly = Rules.of(bucket("b").rate(10, SECOND).cost(8).maxWait(ofSeconds(2)));
        Exchange large = null;
        for (int tick = 0; tick < 40; tick++) {
            begin(alone, cheap);
            large = tick == 10 ? begin(alone, costly) : large;
            pass(100);
        }
        assertThat(timeline(List.of(large))).containsExactly("pass 1800");
    }

    @Test
    void aNewcomerTakesWhatTheQueueLeavesOverAndSettlesIt() {
        Rules costly = Rules.of(bucket("b").rate(10, SECOND).cost(6).maxWait(SECOND));
        Rules cheap = Rules.of(
                bucket("b").rate(20, SECOND).cost(8).maxWait(ofMillis(1)).settle(Set.of(401), Set.of(), null, null));
        burst(2, alone, costly);
        assertThat(begin(alone, cheap).respond(200, "").finish().proceeds()).isTrue();
        assertThat(burst(2, alone, cheap)).map(Exchange::proceeds).containsExactly(true, false);
    }

    @Test
    void itWaitsOnlyIfEveryDenyingRuleHasWait() {
        Rules rules = Rules.of(
                bucket("b").rate(1, SECOND).maxWait(ofSeconds(3)), bucket("c").rate(1, SECOND));
        assertThat(timeline(burst(2, alone, rules))).containsExactly("pass 0", "deny 0");
    }

    @Test
    void aWaitingRequestHoldsNothingAndMayStillBeDenied() {
        Rules.BucketRule quota = bucket("quota").rate(2, HOUR).slots(5);
        List<Exchange> burst =
                burst(2, alone, Rules.of(bucket("b").rate(1, SECOND).maxWait(SECOND), quota));
        assertThat(local.statistics().slotsHeld("quota")).isEqualTo(1);
        assertThat(passing(1, alone, Rules.of(quota))).isEqualTo(1);
        assertThat(timeline(burst)).containsExactly("pass 0", "deny 1000");
        assertThat(burst.get(1).decision.deniedBy()).containsExactly("quota");
    }

    @Test
    void twoCountersWithQueuesBothDrain() {
        Rules rules = Rules.of(
                bucket("short").rate(1, SECOND).maxWait(HOUR),
                bucket("long").rate(3, ofSeconds(10)).maxWait(HOUR));
        assertThat(timeline(burst(7, alone, rules)))
                .containsExactlyInAnyOrder(
                        "pass 0", "pass 1000", "pass 2000", "pass 10000", "pass 11000", "pass 12000", "pass 20000");
    }

    @Test
    void aClientThatLeavesGivesUpItsPlace() {
        List<Exchange> burst = burst(4, alone, onePerSecond);
        pass(500);
        burst.get(1).finish();
        assertThat(timeline(burst.subList(2, 4))).containsExactly("pass 1000", "pass 2000");
        assertThat(burst.get(1).decision).isNull();
    }

    @Test
    void aSlotIsWaitedForUntilTheTimeIsUp() {
        List<Exchange> burst = burst(3, alone, Rules.of(bucket("b").slots(1).maxWait(SECOND)));
        pass(302);
        burst.get(0).finish();
        assertThat(timeline(burst)).containsExactly("pass 0", "pass 305", "deny 1000");
    }

    @Test
    void anOutageEndsTheWaitByThePolicy() {
        ask(sharing, onePerSecond);
        Exchange waiting = begin(sharing, onePerSecond);
        pass(10);
        remote.line = () -> Line.REFUSED_AT_ONCE;
        time.runUntilIdle();
        assertThat(waiting.decision.outcome()).isEqualTo(Outcome.FAIL_OPEN);
    }

    @Test
    void theQueuesAreBounded() {
        Rules rules = Rules.of(bucket("b").rate(1, SECOND).maxWait(HOUR));
        assertThat(burst(WaitQueues.MOST_PER_COUNTER + 2, alone, rules)
                        .get(WaitQueues.MOST_PER_COUNTER + 1)
                        .decision
                        .deniedBy())
                .containsExactly("b");
        assertThat(shared.waiting()).isEqualTo(WaitQueues.MOST_PER_COUNTER);
        for (int request = 0; request < 2 * WaitQueues.MOST; request++) {
            new Exchange(alone, rules.request("key" + request % 100));
        }
        assertThat(shared.waiting()).isEqualTo(WaitQueues.MOST);
    }
}
