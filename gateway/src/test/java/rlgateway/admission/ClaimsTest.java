package rlgateway.admission;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static rlgateway.admission.Rules.bucket;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import rlgateway.engine.Claim;
import rlgateway.rules.Bucket.WhenMissing;
import rlgateway.rules.Cases;
import rlgateway.rules.Outcome;
import rlgateway.rules.Rate;
import rlgateway.rules.Refusal;
import rlgateway.rules.Request;
import rlgateway.rules.Table;

class ClaimsTest extends OnVirtualTime {
    private static final List<Map.Entry<String, String>> REPEATED =
            List.of(entry("key", "ann"), entry("plan", "pro"), entry("plan", "free"));

    private static final Table<Optional<Rate>> BY_PLAN = new Table<>(
            Rules.template("$http_plan"),
            new Cases<>(Map.of("pro", Optional.of(new Rate(3, 60_000)), "staff", Optional.empty()), List.of()),
            Optional.of(new Rate(1, 60_000)));

    @Test
    void aRequestWithoutRulesNeverReachesTheEngine() {
        Decision decision = begin(sharing, Rules.of()).decision;
        assertThat(decision.outcome()).isEqualTo(Outcome.UNPROTECTED);
        assertThat(decision.verdict()).isNull();
        assertThat(remote.labels).isEmpty();
    }

    @Test
    void clientsWithoutTheKeyCountUnderTheirOwnAddresses() {
        Rules rules = Rules.of(bucket("b").rate(1, HOUR).wireName("user:$http_key"));
        for (boolean passes : new boolean[] {true, false}) {
            for (String peer : List.of("192.0.2.1", "192.0.2.2")) {
                assertThat(new Exchange(alone, rules.request(peer, List.of())).proceeds())
                        .isEqualTo(passes);
            }
        }
        assertThat(new Exchange(alone, rules.request("192.0.2.1")).proceeds()).isTrue();
        assertThat(wireName(rules.request("ann"))).isEqualTo("user:ann");
        assertThat(wireName(rules.request(""))).isNull();
    }

    private static String wireName(Request request) {
        return ((Claim.Tokens) Claims.enforced(request).all().get(0)).counter().wireName();
    }

    @Test
    void aMissingKeyCanSkipOrDenyAndThenSpendsNothing() {
        Rules skips = Rules.of(bucket("b").rate(1, HOUR).key("$http_other").whenMissing(WhenMissing.SKIP));
        assertThat(passing(3, alone, skips)).isEqualTo(3);

        Rules denies = Rules.of(
                bucket("a").rate(1, HOUR),
                bucket("b").rate(1, HOUR).key("$http_other").whenMissing(WhenMissing.DENY));
        Decision decision = ask(alone, denies).decision;
        assertThat(decision.outcome()).isEqualTo(Outcome.DENIED);
        assertThat(decision.deniedBy()).containsExactly("b");
        assertThat(passing(2, alone, Rules.of(bucket("a").rate(1, HOUR)))).isEqualTo(1);
    }

    @Test
    void aRuleThatIsOffDoesNotNeedItsKey() {
        Rules rules = Rules.of(bucket("b").rate(BY_PLAN).whenMissing(WhenMissing.DENY));
        Request staff = rules.request("192.0.2.1", List.of(entry("plan", "staff")));
        assertThat(new Exchange(alone, staff).decision.outcome()).isEqualTo(Outcome.UNPROTECTED);
    }

    @Test
    void anAmbiguousValueIsRefusedOnlyWhereAnEnforcedRuleReadsIt() {
        for (Rules rules : List.of(
                Rules.of(bucket("b").rate(BY_PLAN)),
                Rules.of(bucket("b").rate(1, HOUR).key("$http_plan")))) {
            assertThatThrownBy(() -> alone.ticket(rules.request("192.0.2.1", REPEATED)))
                    .isInstanceOfSatisfying(
                            Refusal.class,
                            refusal -> assertThat(refusal.status()).isEqualTo(400));
        }
        Rules rules = Rules.of(
                        bucket("b").rate(1, HOUR), bucket("trial").rate(BY_PLAN).shadow())
                .label("$http_plan");
        Exchange exchange = new Exchange(sharing, rules.request("192.0.2.1", REPEATED));
        pass(2);
        assertThat(exchange.proceeds()).isTrue();
    }

    @Test
    void aLabelIsCutBetweenCharactersTo256Bytes() {
        for (String label : List.of("x".repeat(300), "x" + "\u00e9".repeat(200), "x" + "\ud83d\ude00".repeat(70))) {
            ask(sharing, Rules.of(bucket("b").rate(9, HOUR)).label(label));
        }
        assertThat(remote.labels)
                .containsExactly("x".repeat(256), "x" + "\u00e9".repeat(127), "x" + "\ud83d\ude00".repeat(63));
    }

    @Test
    void aDenialNamesEachRuleOnceAndWaitsForTheSlowest() {
        Rules rules = Rules.of(
                bucket("both").rate(1, SECOND.multipliedBy(10)).slots(1),
                bucket("roomy").rate(9, HOUR),
                bucket("brief").rate(1, SECOND));
        ask(alone, rules);
        pass(400);
        Decision decision = ask(alone, rules).decision;
        assertThat(decision.verdict()).isEqualTo("deny");
        assertThat(decision.deniedBy()).containsExactly("both", "brief");
        assertThat(decision.retryAfterSeconds()).isEqualTo(10);
        assertThat(decision.rates()).extracting(rate -> rate.remaining()).containsExactly(0L, 8L, 0L);
    }
}
