package rlgateway.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.admission.Rules.bucket;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import rlgateway.admission.DistantEngine.Line;
import rlgateway.engine.local.Statistics.TrackerReading;
import rlgateway.rules.Tracker;
import rlgateway.rules.Tracker.Measure;

/** What the end of an exchange does to tokens and trackers. */
class SettlingTest extends OnVirtualTime {
    private final Tracker head = Rules.tracker("head", 8, 1, Measure.HEAD);
    private final Tracker firstByte = Rules.tracker("first-byte", 8, 1, Measure.FIRST_BYTE);
    private final Tracker complete = Rules.tracker("complete", 8, 1, Measure.COMPLETE);
    private int buckets;

    /** What a request that reserves 100 is charged in the end. */
    private long charge(Set<Integer> count, Set<Integer> refund, String header, String json, Consumer<Exchange> rest) {
        String name = "b" + buckets++;
        rest.accept(
                ask(sharing, Rules.of(bucket(name).rate(1000, HOUR).cost(100).settle(count, refund, header, json))));
        Decision after = ask(sharing, Rules.of(bucket(name).rate(1000, HOUR).cost(0))).decision;
        return 1000 - after.rates().get(0).remaining();
    }

    private long chargeByHeader(String value) {
        return charge(
                Set.of(), Set.of(), "used", null, it -> it.respond(200, value).finish());
    }

    @Test
    void statusesDecideWhatCounts() {
        assertThat(charge(
                        Set.of(401),
                        Set.of(),
                        null,
                        null,
                        it -> it.respond(401, "").finish()))
                .isEqualTo(100);
        assertThat(charge(
                        Set.of(401),
                        Set.of(),
                        null,
                        null,
                        it -> it.respond(200, "").finish()))
                .isZero();
        assertThat(charge(
                        Set.of(),
                        Set.of(302),
                        null,
                        null,
                        it -> it.respond(200, "").finish()))
                .isEqualTo(100);
        assertThat(charge(
                        Set.of(),
                        Set.of(302),
                        "used",
                        null,
                        it -> it.respond(302, "7").finish()))
                .isZero();
        assertThat(shared.unsettledReplies()).isZero();
    }

    @Test
    void anAbortKeepsTheReservationAndARequestNeverSentDoesNot() {
        assertThat(charge(Set.of(401), Set.of(), null, null, it -> it.finish(true)))
                .isEqualTo(100);
        assertThat(charge(Set.of(401), Set.of(), null, null, it -> it.finish(false)))
                .isZero();
        Rules plain = Rules.of(bucket("plain").rate(1, HOUR));
        ask(alone, plain).finish(false);
        assertThat(passing(1, alone, plain)).isZero();
    }

    @Test
    void aHeaderRefundsOrAddsDebt() {
        assertThat(List.of("0", "30", "30.2", "250", "9".repeat(400)))
                .map(this::chargeByHeader)
                .containsExactly(0L, 30L, 31L, 250L, 1000L);
    }

    @Test
    void anUnreadableValueKeepsTheReservationAndIsCounted() {
        List<String> values = List.of("", "-5", "many", ".", "1.2.3", "NaN", "1e1", "5, 6", "\u0663");
        assertThat(values).map(this::chargeByHeader).containsOnly(100L);
        assertThat(shared.unsettledReplies()).isEqualTo(values.size());
        assertThat(events).containsOnly("settle_value_missing");
    }

    @Test
    void theBodySettlesOnceUnlessTheHeadHas() {
        assertThat(charge(Set.of(), Set.of(), "used", "/n", it -> {
                    assertThat(it.respond(200, "").ticket.jsonPointers()).containsExactly("/n");
                    it.ticket.found("/other", 1);
                    it.ticket.found("/n", 40);
                    it.ticket.found("/n", 2);
                    it.finish();
                }))
                .isEqualTo(40);
        assertThat(charge(Set.of(200), Set.of(), null, "/n", it -> {
                    assertThat(it.respond(500, "").ticket.jsonPointers()).isEmpty();
                    it.finish();
                }))
                .isZero();
    }

    @Test
    void failLocalSettlesToo() {
        remote.line = () -> Line.REFUSED_AT_ONCE;
        Rules logins = Rules.of(bucket("b").rate(2, HOUR).settle(Set.of(401), Set.of(), null, null))
                .failLocal(0.5);
        ask(sharing, logins).respond(200, "").finish();
        assertThat(ask(sharing, logins).respond(401, "").finish().proceeds()).isTrue();
        assertThat(passing(1, sharing, logins)).isZero();
    }

    @Test
    void eachTrackerGetsOneSampleAtItsOwnPointLessTheWaitForTheClient() {
        Ticket ticket = forward();
        pass(10);
        ticket.waitingOnClient(true);
        pass(5000);
        assertThat(store.statistics().guardOpen(head, 100)).isTrue();
        ticket.waitingOnClient(false);
        pass(20);
        ticket.reached(Measure.HEAD);
        pass(40);
        ticket.reached(Measure.FIRST_BYTE);
        ticket.reached(Measure.FIRST_BYTE);
        pass(80);
        ticket.reached(Measure.COMPLETE);
        ticket.finish(true, rules -> {});
        assertThat(readings()).containsExactly(once(30), once(70), once(150));
    }

    @Test
    void anUpstreamFailureIsASampleOfAtLeastAMillisecond() {
        forward().upstreamFailed();
        assertThat(readings()).containsOnly(once(1));
    }

    @Test
    void anAbortIsNoSampleButWasOverdueWhileItLasted() {
        Ticket ticket = forward();
        pass(100);
        assertThat(store.statistics().guardOpen(head, 100)).isFalse();
        ticket.finish(true, rules -> {});
        ticket.reached(Measure.COMPLETE);
        ticket.waitingOnClient(false);
        assertThat(readings()).containsOnly(new TrackerReading(0, 0, 0));
    }

    private Ticket forward() {
        Ticket ticket = ask(sharing, Rules.of().reports(head, firstByte, complete)).ticket;
        ticket.forwarding();
        return ticket;
    }

    private List<TrackerReading> readings() {
        return List.of(head, firstByte, complete).stream()
                .map(store.statistics()::read)
                .toList();
    }

    private static TrackerReading once(long millis) {
        return new TrackerReading(millis, 1, 0);
    }
}
