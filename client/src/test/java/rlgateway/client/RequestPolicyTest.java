package rlgateway.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import rlgateway.client.RequestPolicy.Gap;
import rlgateway.client.Result.Cause;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;
import rlgateway.client.key.Dialect;
import rlgateway.client.key.Entropy;
import rlgateway.client.wire.Codec;
import rlgateway.client.wire.Header;
import rlgateway.client.wire.Id;
import rlgateway.client.wire.Pdu;
import rlgateway.client.wire.Pdu.GuardBlock;
import rlgateway.client.wire.Pdu.ResourceBlock;

class RequestPolicyTest {
    private static final ApiKey KEY = ApiKey.parse(ApiKey.synthetic(Auth.AES, Dialect.CURRENT_1, 9));
    private static final Duration UNIT = Duration.ofMillis(20);
    private static final Request REQUEST = Request.of(
                    Bucket.of("a", 10, Duration.ofSeconds(1)).tokens(1),
                    Bucket.of("b", 10, Duration.ofSeconds(1)).tokens(2))
            .withGuards(Tracker.named("t").below(Duration.ofMillis(100)));

    private final Codec server = new Codec(KEY, Entropy.secure());
    private final List<Result> results = new ArrayList<>();
    private Rig rig;
    private Exchange exchange;

    @Test
    void standardReplaysOnceWithTheSameBytesAndTimesOutAfterThreeUnits() throws Exception {
        ask(RequestPolicy.DEFAULT, 1, 2);
        rig.advanceTo(59);
        assertThat(results).isEmpty();
        rig.advanceTo(60);

        assertFailed(Cause.TIMEOUT);
        assertThat(rig.sends()).containsExactly("1@0", "2@0", "1@20", "2@20");
        byte[] first = rig.sent.get(0).bytes();
        assertThat(rig.sent).allSatisfy(sent -> assertThat(sent.bytes()).isEqualTo(first));
        assertThat(((Pdu.RateRequest) server.decode(first, first.length)).dedupTtlMillis())
                .isEqualTo(60);
    }

    @Test
    void singleRoundSendsOnceAndNeverCompletes() {
        ask(RequestPolicy.singleRound(UNIT), 1, 2);
        answer(1, 0);
        assertThat(decider()).isEqualTo(1);
        assertThat(rig.sends()).containsExactly("1@0", "2@0");
    }

    @Test
    void customGapsSetTheTimesOfReplays() {
        assertSchedule(Gap.fixed(2), 0, 160, "1@0", "1@40", "1@80", "1@120");
        assertSchedule(Gap.linear(1, 2, 4), 1, 260, "1@0", "1@20", "1@80", "1@160");
        assertSchedule(Gap.exponential(1, 2, 5), 3, 300, "1@0", "1@20", "1@60", "1@140");
    }

    private void assertSchedule(Gap gap, int finalWait, long horizon, String... sends) {
        var policy = new RequestPolicy(UNIT, 3, gap, finalWait, true);
        assertThat(policy.horizon()).hasMillis(horizon);
        ask(policy, 1);
        rig.advanceTo(horizon - 1);
        assertThat(results).isEmpty();
        rig.advanceTo(horizon);
        assertFailed(Cause.TIMEOUT);
        assertThat(rig.sends()).containsExactly(sends);
    }

    @Test
    void refusesImpossiblePolicies() {
        assertThatThrownBy(() -> RequestPolicy.standard(Duration.ZERO)).hasMessageContaining("unit");
        assertThatThrownBy(() -> Gap.exponential(1, 1, 4)).hasMessageContaining("factor");
        assertThatThrownBy(() -> Gap.linear(3, 1, 2)).hasMessageContaining("largest");
        assertThatThrownBy(() -> new RequestPolicy(UNIT, 65535, Gap.exponential(1, 2, Integer.MAX_VALUE), 1, true))
                .hasMessageContaining("too long");
    }

    @Test
    void theOldestServerDecidesAtOnceAndTheUnheardGetTheRequestAgain() {
        ask(RequestPolicy.DEFAULT, 1, 2, 3);
        rig.advanceTo(2);
        answer(2, 0);
        assertThat(results).isEmpty();
        answer(1, 1);

        assertThat(results).singleElement().isInstanceOf(Result.Denied.class);
        rig.advanceTo(100);
        assertThat(rig.sends()).containsExactly("1@0", "2@0", "3@0", "3@2");
    }

    @Test
    void withoutTheOldestTheOldestHeardDecidesWhenRoundZeroEnds() {
        long youngest = Long.MIN_VALUE + 4;
        ask(RequestPolicy.DEFAULT, youngest, 1, 2, 3);
        answer(youngest, 0);
        answer(2, 1);
        answer(3, 0);
        rig.advanceTo(19);
        assertThat(results).isEmpty();
        rig.advanceTo(20);

        assertThat(decider()).isEqualTo(2);
        assertThat(rig.sends()).containsExactly("1@0", "2@0", "3@0", "4@0", "1@20");
    }

    @Test
    void afterRoundZeroTheFirstAnswerDecides() {
        ask(RequestPolicy.DEFAULT, 1, 2);
        rig.advanceTo(45);
        answer(2, 0);
        answer(1, 1);
        assertThat(decider()).isEqualTo(2);
        assertThat(rig.sends()).endsWith("1@45");
    }

    @Test
    void nothingIsSentOnceTheHorizonHasPassed() {
        ask(RequestPolicy.DEFAULT, 1, 2);
        answer(2, 0);
        rig.jumpTo(60);
        assertThat(decider()).isEqualTo(2);
        assertThat(rig.sends()).containsExactly("1@0", "2@0");
    }

    @Test
    void aLateTimerSendsOneReplayAndKeepsTheHorizon() {
        ask(new RequestPolicy(UNIT, 4, Gap.fixed(1), 0, true), 1);
        rig.jumpTo(70);
        rig.advanceTo(100);
        assertThat(rig.sends()).containsExactly("1@0", "1@70", "1@80");
        assertFailed(Cause.TIMEOUT);
    }

    @Test
    void aRoundFailsOnlyWhenEverySendOfItFails() {
        ask(RequestPolicy.DEFAULT, 1, 2);
        rig.sent.get(0).sender().sendFailed(new IOException("unreachable"));
        rig.advanceTo(20);
        rig.sent.get(2).sender().sendFailed(new IOException("unreachable"));
        assertThat(results).isEmpty();
        rig.sent.get(3).sender().sendFailed(new IOException("unreachable"));
        assertFailed(Cause.IO);
    }

    @Test
    void aCancelledRequestEndsOnceAndIsNotReplayed() {
        ask(RequestPolicy.DEFAULT, 1);
        exchange.end(new Result.Failed(Cause.CANCELLED, ""));
        answer(1, 0);
        rig.advanceTo(100);
        assertFailed(Cause.CANCELLED);
        assertThat(rig.sends()).containsExactly("1@0");
    }

    @Test
    void entriesAreMatchedByIdAndAGuardAtItsThresholdDenies() {
        ask(RequestPolicy.DEFAULT, 1);
        GuardBlock guard = exchange.asked.guards().get(0);
        List<ResourceBlock> asked = exchange.asked.resources();
        rig.deliver(sealed(
                1,
                new Pdu.RateResponse(
                        List.of(new GuardBlock(guard.tracker(), 100, 100)),
                        List.of(
                                new ResourceBlock(asked.get(1).id(), 0, 7, 0),
                                new ResourceBlock(asked.get(0).id(), 0, 3, 0)))));
        assertThat(results)
                .containsExactly(new Result.Denied(
                        1,
                        List.of(new Result.Usage(3, 0), new Result.Usage(7, 0)),
                        List.of(new Result.Reading(100, 100))));
    }

    static Stream<Named<Function<RequestPolicyTest, byte[]>>> unusableAnswers() {
        return Stream.of(
                Named.of("a stranger's", t -> t.sealed(7, t.response(0))),
                Named.of("cut short", t -> Arrays.copyOf(t.sealed(1, t.response(0)), 100)),
                Named.of("our own request, reflected", t -> t.sealed(1, t.exchange.asked)),
                Named.of("empty", t -> t.sealed(1, new Pdu.RateResponse(List.of(), List.of()))),
                Named.of(
                        "without its guard",
                        t -> t.sealed(
                                1, new Pdu.RateResponse(List.of(), t.response(0).resources()))),
                Named.of("one bucket twice", t -> {
                    ResourceBlock first = t.response(0).resources().get(0);
                    return t.sealed(1, new Pdu.RateResponse(t.exchange.asked.guards(), List.of(first, first)));
                }),
                Named.of(
                        "under another key",
                        t -> new Codec(ApiKey.parse(ApiKey.synthetic(Auth.AES, Dialect.CURRENT_1, 9)), Entropy.secure())
                                .encode(new Header(1, t.exchange.id, 0, false), t.response(0))));
    }

    @ParameterizedTest
    @MethodSource("unusableAnswers")
    void anUnusableAnswerNeverDecidesNorSteersNorEndsTheWait(Function<RequestPolicyTest, byte[]> answer) {
        ask(RequestPolicy.DEFAULT, 1);
        assertThat(rig.deliver(answer.apply(this))).isFalse();
        rig.advanceTo(60);
        assertFailed(Cause.PROTOCOL);

        ask(RequestPolicy.DEFAULT, 1);
        rig.deliver(answer.apply(this));
        answer(1, 1);
        assertThat(results).singleElement().isInstanceOf(Result.Denied.class);
    }

    @Test
    void anAnswerWhoseIdIsOnlyHalfRightIsIgnored() {
        ask(RequestPolicy.DEFAULT, 1);
        rig.deliver(server.encode(new Header(1, new Id(exchange.id.first(), 0), 0, true), response(0)));
        rig.advanceTo(60);
        assertFailed(Cause.TIMEOUT);
    }

    private void ask(RequestPolicy policy, long... servers) {
        results.clear();
        rig = new Rig(KEY, policy, Entropy.secure(), ClientEvents.NONE);
        exchange = rig.ask(REQUEST, Rig.servers(servers), results::add);
    }

    private void answer(long serverId, int deficit) {
        rig.deliver(sealed(serverId, response(deficit)));
    }

    private Pdu.RateResponse response(int deficit) {
        return new Pdu.RateResponse(
                exchange.asked.guards(),
                exchange.asked.resources().stream()
                        .map(r -> new ResourceBlock(r.id(), r.windowMillis(), 5, deficit))
                        .toList());
    }

    private byte[] sealed(long serverId, Pdu pdu) {
        return server.encode(new Header(serverId, exchange.id, 0, false), pdu);
    }

    private long decider() {
        assertThat(results).hasSize(1);
        return ((Result.Decided) results.get(0)).serverId();
    }

    private void assertFailed(Cause cause) {
        assertThat(results).singleElement().extracting("cause").isEqualTo(cause);
        assertThat(rig.exchanges.size()).isZero();
        assertThat(rig.exchanges.nextDue()).isNull();
    }
}
