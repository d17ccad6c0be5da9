package rlgateway.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static rlgateway.admission.Rules.bucket;

import java.util.List;
import org.junit.jupiter.api.Test;
import rlgateway.admission.DistantEngine.Line;
import rlgateway.engine.EngineError;
import rlgateway.engine.Standing;
import rlgateway.rules.Outcome;
import rlgateway.rules.Protection.Fail;
import rlgateway.rules.Refusal;
import rlgateway.rules.Tracker;

/** Scopes, the three policies, the breaker and internal faults. */
class FailurePolicyTest extends OnVirtualTime {
    private static Rules bothScopes(int localLimit, int remoteLimit) {
        return Rules.of(
                bucket("here").rate(localLimit, HOUR).slots(5).local(),
                bucket("there").rate(remoteLimit, HOUR));
    }

    private void assertUntouched(int localLimit) {
        assertThat(local.statistics().slotsHeld("here")).isZero();
        assertThat(passing(localLimit + 1, alone, Rules.of(bucket("here").rate(localLimit, HOUR))))
                .isEqualTo(localLimit);
    }

    @Test
    void aRemoteDenialCancelsTheLocalReservation() {
        passing(1, sharing, Rules.of(bucket("there").rate(1, HOUR)));
        Decision decision = ask(sharing, bothScopes(3, 1)).decision;
        assertThat(decision.verdict()).isEqualTo("deny");
        assertThat(decision.deniedBy()).containsExactly("there");
        assertThat(decision.rates()).extracting(Standing::remaining).containsExactly(3L, 0L);
        assertUntouched(3);
    }

    @Test
    void aLocalDenialAsksNothingOfTheEngineAndIsNotItsVerdict() {
        assertThat(ask(sharing, bothScopes(1, 9)).decision.verdict()).isEqualTo("allow");
        Decision decision = ask(sharing, bothScopes(1, 9)).decision;
        assertThat(decision.outcome()).isEqualTo(Outcome.DENIED);
        assertThat(decision.verdict()).isNull();
        assertThat(remote.labels).hasSize(1);
    }

    @Test
    void aClientThatLeavesBeforeTheVerdictHoldsNothing() {
        Exchange exchange = begin(sharing, bothScopes(3, 9)).finish();
        time.runUntilIdle();
        assertThat(exchange.decision).isNull();
        assertUntouched(3);
    }

    @Test
    void failOpenForwardsWithinTheLocalRules() {
        remote.line = () -> Line.REQUEST_LOST;
        Decision decision = ask(sharing, bothScopes(3, 1)).finish().decision;
        assertThat(decision)
                .extracting(Decision::proceeds, Decision::outcome, Decision::verdict, Decision::engineError)
                .containsExactly(true, Outcome.FAIL_OPEN, null, EngineError.TIMEOUT);
        assertThat(passing(5, sharing, bothScopes(3, 1))).isEqualTo(2);
    }

    @Test
    void failCloseRefusesAndSpendsNothing() {
        remote.line = () -> Line.REFUSED_AT_ONCE;
        assertThat(ask(sharing, bothScopes(3, 1).fail(Fail.CLOSE)).decision)
                .isEqualTo(
                        new Decision(false, Outcome.FAIL_CLOSE, null, List.of(), 0, List.of(), EngineError.IO, null));
        assertUntouched(3);
    }

    @Test
    void failLocalAdmitsItsShare() {
        remote.line = () -> Line.REFUSED_AT_ONCE;
        assertThat(passing(40, sharing, bothScopes(30, 100).failLocal(0.29))).isEqualTo(29);
        Decision decision = ask(sharing, bothScopes(30, 100).failLocal(0.29)).decision;
        assertThat(decision.outcome()).isEqualTo(Outcome.FAIL_LOCAL);
        assertThat(decision.verdict()).isNull();
        assertThat(decision.deniedBy()).containsExactly("there");
        assertThat(passing(3, alone, Rules.of(bucket("here").rate(30, HOUR)))).isEqualTo(1);
    }

    @Test
    void aShareAlwaysHasRoomForOneRequest() {
        remote.line = () -> Line.REFUSED_AT_ONCE;
        Rules rules = Rules.of(bucket("b").rate(10, HOUR).cost(5).slots(2)).failLocal(0.1);
        assertThat(passing(3, sharing, rules)).isEqualTo(1);
    }

    @Test
    void aGuardUnderFailLocalKnowsTheLatencyFromBeforeTheOutage() {
        Tracker tracker = Rules.tracker("t", 8, 2, Tracker.Measure.HEAD);
        for (int request = 0; request < 2; request++) {
            Exchange exchange = ask(sharing, Rules.of().reports(tracker));
            exchange.ticket.forwarding();
            pass(500);
            exchange.respond(200, "").finish();
        }
        Rules guarded = Rules.of().guard("g", tracker, 100, false).failLocal(1);
        assertThat(ask(sharing, guarded).decision.verdict()).isEqualTo("deny");
        remote.line = () -> Line.REFUSED_AT_ONCE;
        assertThat(ask(sharing, guarded).decision.deniedBy()).containsExactly("g");
    }

    @Test
    void theBreakerSparesRequestsTheTimeoutAndClosesByItself() {
        Rules rules = Rules.of(bucket("b").rate(1000, HOUR));
        remote.line = () -> Line.REQUEST_LOST;
        assertThat(passing(100, sharing, rules)).isEqualTo(100);
        assertThat(remote.labels).hasSize(10);
        assertThat(begin(sharing, rules).decision.engineError()).isEqualTo(EngineError.BREAKER);

        for (int millisecond = 0; millisecond < 1100; millisecond++) {
            begin(sharing, rules);
            pass(1);
        }
        assertThat(remote.labels).hasSize(14);

        remote.line = () -> Line.SOUND;
        pass(250);
        assertThat(ask(sharing, rules).decision.verdict()).isEqualTo("allow");
        assertThat(shared.breakerOpen()).isFalse();
        assertThat(events).containsExactly("breaker_opened", "breaker_closed");
    }

    @Test
    void onlyFailuresInARowOpenTheBreakerAndADenialIsNone() {
        remote.line = () -> remote.labels.size() % 10 == 0 ? Line.SOUND : Line.REFUSED_AT_ONCE;
        passing(100, sharing, Rules.of(bucket("b").rate(1, HOUR)));
        assertThat(remote.labels).hasSize(100);
    }

    @Test
    void aReloadKeepsTheBreakerUnlessTheEngineChangesOrItIsTurnedOff() {
        Rules rules = Rules.of(bucket("b").rate(1, HOUR));
        remote.line = () -> Line.REFUSED_AT_ONCE;
        passing(10, sharing, rules);
        configure("first", BREAKER);
        assertThat(shared.breakerOpen()).isTrue();
        configure("first", null);
        passing(20, sharing, rules);
        assertThat(remote.labels).hasSize(30);

        configure("first", BREAKER);
        configure("second", BREAKER);
        passing(20, sharing, rules);
        assertThat(shared.breakerOpen()).isFalse();
    }

    @Test
    void anInternalFaultIsNoOutageUnderAnyPolicy() {
        remote.line = () -> Line.INTERNAL_FAULT;
        for (Fail fail : Fail.values()) {
            assertThat(ask(sharing, bothScopes(3, 1).fail(fail)).fault).hasMessage("planted");
        }
        assertUntouched(3);
    }

    @Test
    void aFaultOfTheCallerComesBackToItAndIsNotReportedAgain() throws Refusal {
        remote.line = () -> Line.REFUSED_AT_ONCE;
        Ticket ticket = sharing.ticket(bothScopes(3, 1).request("ann"));
        assertThatThrownBy(() -> ticket.decide(
                        decision -> {
                            throw new IllegalArgumentException("own");
                        },
                        fault -> events.add("reported")))
                .hasMessage("own");
        ticket.finish(false, rules -> {});
        assertThat(events).isEmpty();
        assertThat(local.statistics().slotsHeld("here")).isZero();
    }

    @Test
    void aRetiredEngineClosesAfterItsLastTicket() {
        Exchange exchange = begin(sharing, bothScopes(3, 3));
        sharing.retire(() -> events.add("closed"));
        pass(10);
        assertThat(exchange.decision.verdict()).isEqualTo("allow");
        assertThat(remote.closed).isFalse();
        exchange.finish().finish();
        assertThat(events).containsExactly("closed");
    }
}
