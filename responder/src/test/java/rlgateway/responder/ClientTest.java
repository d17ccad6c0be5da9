package rlgateway.responder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static rlgateway.responder.Eventually.eventually;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rlgateway.client.Bucket;
import rlgateway.client.MeasuredWork;
import rlgateway.client.RatelimitlyClient;
import rlgateway.client.Request;
import rlgateway.client.RequestPolicy;
import rlgateway.client.Result;
import rlgateway.client.Result.Cause;
import rlgateway.client.Tracker;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;
import rlgateway.client.key.Dialect;

class ClientTest extends ClientFixture {
    private static final Tracker TRACKER = Tracker.named("t").withMinSamples(1);
    private static final RequestPolicy HASTY = RequestPolicy.standard(Duration.ofMillis(40));

    private final Responder responder = closing(Responder.start());

    @ParameterizedTest
    @CsvSource({
        "AES,CLASSIC",
        "COOKIE,CLASSIC",
        "AES,CURRENT_1",
        "COOKIE,CURRENT_1",
        "AES,CURRENT_2",
        "COOKIE,CURRENT_2"
    })
    void grantsAndDeniesInEveryDialect(Auth auth, Dialect dialect) {
        Responder own = closing(
                Responder.builder().key(ApiKey.synthetic(auth, dialect, -5)).start());
        RatelimitlyClient client = closing(clientOf(own).build());
        long server = own.servers().get(0).id();
        Request two =
                Request.of(Bucket.of("b", 3, Duration.ofHours(1)).tokens(2)).withLabel("größe");
        Request guarded = Request.of().withGuards(TRACKER.below(Duration.ofMillis(50)));

        assertThat(client.request(two).join())
                .isEqualTo(new Result.Granted(server, List.of(new Result.Usage(2, 0)), List.of()));
        assertThat(client.request(two).join())
                .isEqualTo(new Result.Denied(server, List.of(new Result.Usage(2, 1)), List.of()));
        assertThat(client.request(guarded).join().isGranted()).isTrue();
        client.report(TRACKER, Duration.ofMillis(70));
        assertThat(client.request(guarded).join())
                .isEqualTo(new Result.Denied(server, List.of(), List.of(new Result.Reading(70, 50))));
        assertThat(own.requests().get(0).label()).isEqualTo("größe");
    }

    @Test
    void emptyAndOversizedRequestsEndWithoutBeingSent() {
        responder.mode(Mode.DNS_TIMEOUT);
        RatelimitlyClient client = clientOf(responder)
                .resolver(responder.dns().resolverSettings().withTimeout(Duration.ofMillis(100)))
                .build();
        assertThat(closing(client).request(Request.of()).join().isGranted()).isTrue();
        assertThat(client.request(ONE_TOKEN.withLabel("x".repeat(1200))).join())
                .extracting("cause")
                .isEqualTo(Cause.INVALID);
        assertThat(responder.requests()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "DROP,TIMEOUT",
        "WRONG_ID,TIMEOUT",
        "BAD_AUTH,PROTOCOL",
        "TRUNCATED,PROTOCOL",
        "WRONG_SERVER,PROTOCOL",
        "WRONG_COUNT,PROTOCOL"
    })
    void anUnusableAnswerIsNeverAVerdict(Mode mode, Cause cause) {
        responder.mode(mode);
        RatelimitlyClient client = closing(clientOf(responder).policy(HASTY).build());
        assertThat(client.request(ONE_TOKEN).join()).isInstanceOf(Result.Failed.class);
        eventually(() -> assertFails(client, cause));
        responder.mode(Mode.REAL);
        eventually(() -> assertGrants(client));
    }

    @Test
    void aWrongKeyGetsSilence() {
        ApiKey wrong = ApiKey.parse(ApiKey.synthetic(Auth.AES, Dialect.CURRENT_1, 1));
        InetSocketAddress server = responder.servers().get(0).address();
        assertFails(
                closing(RatelimitlyClient.builder(wrong).fixedEndpoint(server).build()), Cause.TIMEOUT);
        assertThat(responder.requests()).isEmpty();
    }

    @Test
    void aLostDatagramIsReplayedByteForByte() {
        StandInServer server = responder.servers().get(0);
        server.dropNext(1);
        assertGrants(closing(clientOf(responder).build()));
        assertThat(server.received())
                .hasSize(2)
                .extracting(Received::checksum)
                .containsOnly(server.received().get(0).checksum());
    }

    @Test
    void aReplayIsChargedOnce() {
        responder.delay(Duration.ofMillis(700));
        RatelimitlyClient client = closing(clientOf(responder).build());
        assertGrants(client);
        responder.delay(Duration.ZERO);
        assertThat(((Result.Granted) client.request(ONE_TOKEN).join()).resources())
                .containsExactly(new Result.Usage(2, 0));
        assertThat(responder.servers().get(0).received()).anyMatch(Received::duplicate);
    }

    @Test
    void theOldestServerOverrulesAFasterOneAndReportsReachBoth() {
        Responder two = closing(Responder.builder().servers(2).start());
        StandInServer oldest = two.servers().get(0);
        oldest.mode(Mode.DENY);
        oldest.delay(Duration.ofMillis(30));
        RatelimitlyClient client = closing(clientOf(two).build());

        assertThat(client.request(ONE_TOKEN).join())
                .isInstanceOf(Result.Denied.class)
                .extracting("serverId")
                .isEqualTo(oldest.id());
        client.report(TRACKER, Duration.ofMillis(5));
        eventually(() -> assertThat(two.servers())
                .allMatch(server -> server.received().stream().anyMatch(got -> got.answer() == null)));
    }

    @Test
    void cancellingEndsARequestOnceAndClosingWaitsForTheRest() {
        responder.delay(Duration.ofMillis(200));
        RatelimitlyClient client = clientOf(responder).build();
        var cancelled = new CompletableFuture<Result>();
        client.request(ONE_TOKEN, cancelled::complete).cancel();
        CompletableFuture<Result> kept = client.request(ONE_TOKEN);
        client.report(TRACKER, Duration.ofMillis(5));
        client.close();

        assertThat(cancelled.join()).extracting("cause").isEqualTo(Cause.CANCELLED);
        assertThat(kept).isCompletedWithValueMatching(Result::isGranted);
        assertThat(responder.samples()).hasSize(1);
        assertFails(client, Cause.CANCELLED);
    }

    @Test
    void anAnswerThatWaitedOutAPauseOfTheLoopStillCountsAndArrivesOnTheGivenContext() {
        Vertx vertx = Vertx.vertx();
        closing(() -> vertx.close().await());
        Context context = vertx.getOrCreateContext();
        RatelimitlyClient client =
                closing(clientOf(responder).policy(HASTY).context(context).build());
        eventually(() -> assertGrants(client));
        responder.reset();
        var results = new CompletableFuture<List<Object>>();

        context.runOnContext(start -> {
            client.request(ONE_TOKEN, result -> results.complete(List.of(result.isGranted(), Vertx.currentContext())));
            context.runOnContext(sent -> {
                eventually(() -> assertThat(responder.requests()).isNotEmpty());
                LockSupport.parkNanos(HASTY.horizon().multipliedBy(2).toNanos());
            });
        });

        assertThat(results.join()).containsExactly(true, context);
    }

    @Test
    void aBurstFromManyThreadsIsCountedExactly() {
        RatelimitlyClient client = closing(clientOf(responder).build());
        Request limited = Request.of(Bucket.of("b", 100, Duration.ofHours(1)).tokens(1));
        var burst = IntStream.range(0, 150)
                .parallel()
                .mapToObj(i -> client.request(limited))
                .toList();
        assertThat(burst.stream().map(CompletableFuture::join))
                .allMatch(Result.Decided.class::isInstance)
                .filteredOn(Result::isGranted)
                .hasSize(100);
    }

    @Test
    void aRoundThatCannotBeSentIsAnIoFailure() {
        var refusedByTheKernel = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        assertFails(
                closing(clientOf(responder).fixedEndpoint(refusedByTheKernel).build()), Cause.IO);
    }

    @Test
    void measuredWorkReportsOnceForWorkThatRanEvenIfItFailed() {
        RatelimitlyClient client = clientOf(responder).build();
        var work = new MeasuredWork(client, TRACKER, MeasuredWork.OnFailure.RUN);

        assertThat(work.run(ONE_TOKEN, () -> CompletableFuture.completedFuture("done"))
                        .join()
                        .value())
                .hasValue("done");
        assertThatThrownBy(() -> work.run(ONE_TOKEN, () -> {
                            throw new IllegalStateException("broken");
                        })
                        .join())
                .hasRootCauseMessage("broken");
        responder.mode(Mode.DENY);
        assertThat(work.run(ONE_TOKEN, CompletableFuture::new).join().ran()).isFalse();
        client.close();

        assertThat(responder.samples()).hasSize(2);
    }

    @Test
    void measuredWorkFollowsItsPolicyWhenThereIsNoVerdict() {
        RatelimitlyClient client =
                closing(clientOf(responder).servers(() -> null).build());
        for (var policy : MeasuredWork.OnFailure.values()) {
            var outcome = new MeasuredWork(client, TRACKER, policy)
                    .run(ONE_TOKEN, () -> CompletableFuture.completedFuture(1));
            assertThat(outcome.join().ran()).isEqualTo(policy == MeasuredWork.OnFailure.RUN);
        }
    }
}
