package rlgateway.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.admission.Rules.bucket;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import rlgateway.admission.DistantEngine.Line;
import rlgateway.rules.Bucket.WhenMissing;
import rlgateway.rules.Outcome;
import rlgateway.rules.Protection.Fail;

class ShadowTest extends OnVirtualTime {
    private List<Boolean> shadowDenials(int requests, Admission admission, Rules rules) {
        return IntStream.range(0, requests)
                .mapToObj(at -> {
                    Exchange exchange = ask(admission, rules).finish();
                    time.runUntilIdle();
                    return !exchange.shadowDeniedBy.isEmpty();
                })
                .toList();
    }

    @Test
    void itIsLoggedAsIfEnforcedWithCountersOfItsOwn() {
        Rules rules = Rules.of(bucket("b").rate(2, HOUR).shadow());
        assertThat(shadowDenials(3, alone, rules)).containsExactly(false, false, true);
        assertThat(ask(alone, rules).decision)
                .isEqualTo(new Decision(true, Outcome.UNPROTECTED, null, List.of(), 0, List.of(), null, null));
        assertThat(passing(3, alone, Rules.of(bucket("b").rate(2, HOUR)))).isEqualTo(2);
    }

    @Test
    void aDeniedRequestIsJudgedButSpendsNothing() {
        Rules.BucketRule trial = bucket("trial").rate(2, HOUR).shadow();
        Rules strict = Rules.of(bucket("real").rate(1, HOUR), trial);
        assertThat(shadowDenials(4, sharing, strict)).containsOnly(false);
        assertThat(shadowDenials(2, sharing, Rules.of(trial))).containsExactly(false, true);
        assertThat(shadowDenials(1, sharing, strict)).containsExactly(true);
    }

    @Test
    void aDeniedRequestIsNotPutToAnEngineThatCannotGiveTokensBack() {
        remote.canCancel = false;
        shadowDenials(
                4,
                sharing,
                Rules.of(
                        bucket("real").rate(1, HOUR).local(),
                        bucket("trial").rate(2, HOUR).shadow()));
        assertThat(remote.labels).hasSize(1);
    }

    @Test
    void aVerdictThatComesAfterTheResponseIsStillSettledAndReleased() {
        remote.line = () -> Line.SLOW;
        Rules rules =
                Rules.of(bucket("trial").rate(1, HOUR).slots(1).shadow().settle(Set.of(401), Set.of(), null, null));
        Exchange exchange = begin(sharing, rules);
        assertThat(exchange.proceeds()).isTrue();
        assertThat(exchange.respond(200, "").finish().shadowDeniedBy).isNull();
        time.runUntilIdle();
        assertThat(exchange.shadowDeniedBy).isEmpty();
        assertThat(shadowDenials(2, sharing, rules)).containsExactly(false, true);
    }

    @Test
    void itsFailuresNeitherFailTheRequestNorOpenTheBreaker() {
        Rules rules = Rules.of(bucket("trial").rate(1, HOUR).shadow()).fail(Fail.CLOSE);
        for (Line line : List.of(Line.REFUSED_AT_ONCE, Line.INTERNAL_FAULT)) {
            remote.line = () -> line;
            assertThat(passing(20, sharing, rules)).isEqualTo(20);
        }
        assertThat(shared.breakerOpen()).isFalse();
        assertThat(events).containsOnly("shadow_fault");
    }

    @Test
    void aMissingKeyIsOnlyLogged() {
        Rules rules = Rules.of(bucket("trial")
                .rate(1, HOUR)
                .key("$http_other")
                .whenMissing(WhenMissing.DENY)
                .shadow());
        Exchange exchange = ask(alone, rules).finish();
        assertThat(exchange.proceeds()).isTrue();
        assertThat(exchange.shadowDeniedBy).containsExactly("trial");
    }
}
