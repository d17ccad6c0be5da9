package rlgateway.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;

/** From names and settings to the very bytes that the vendor's clients sent, and from their answers to a verdict. */
class VendorDatagramsTest {
    @TestFactory
    Stream<DynamicTest> bucketIds() {
        return Vectors.published(
                "bucket_ids", v -> assertThat(bucket(v).id(Vectors.dialect(v))).hasToString(v.getString("id")));
    }

    @TestFactory
    Stream<DynamicTest> trackerIds() {
        return Vectors.published(
                "tracker_ids",
                v -> assertThat(tracker(v).id(Vectors.dialect(v))).hasToString(v.getString("id")));
    }

    @TestFactory
    Stream<DynamicTest> invalidWindows() {
        return Vectors.published("invalid_windows", v -> {
            ApiKey key = ApiKey.parse(ApiKey.synthetic(Auth.AES, Vectors.dialect(v), 1));
            assertThat(new KeyLimits(key).checkWindow(v.getLong("window_ms"))).isPresent();
            assertThatThrownBy(() -> {
                        Request request = Request.of(Bucket.of("a", 1, Duration.ofMillis(v.getLong("window_ms")))
                                .tokens(1));
                        throw new IllegalArgumentException(
                                new Messages(key).problem(request).orElse("accepted"));
                    })
                    .hasMessageContaining("window");
        });
    }

    @TestFactory
    Stream<DynamicTest> captures() {
        return Vectors.captured(v -> {
            var rig = new Rig(
                    ApiKey.parse(v.getString("key")),
                    RequestPolicy.singleRound(Duration.ofMillis(v.getLong("dedup_ttl_ms", 60L))),
                    Vectors.scripted(v.getString("unique_id") + v.getString("nonce", "")),
                    ClientEvents.NONE);
            rig.wallOffset = v.getLong("timestamp_ms");
            if (v.getString("kind").equals("report")) {
                var samples = Vectors.list(v, "reports").stream()
                        .map(r -> new Sample(tracker(r), Duration.ofMillis(r.getLong("observed_ms"))));
                rig.exchanges.report(samples.toList(), Rig.servers(1), rig);
            } else {
                checkExchange(v, rig);
            }
            assertThat(rig.sent).singleElement().extracting(Rig.Sent::bytes).isEqualTo(Vectors.bytes(v, "hex"));
        });
    }

    private static void checkExchange(JsonObject v, Rig rig) {
        var request = new Request(
                Vectors.list(v, "resources").stream()
                        .map(r -> bucket(r).tokens(r.getInteger("tokens")))
                        .toList(),
                Vectors.list(v, "guards").stream()
                        .map(g -> tracker(g).below(Duration.ofMillis(g.getLong("threshold_ms"))))
                        .toList(),
                v.getString("label"));
        assertThat(new Messages(ApiKey.parse(v.getString("key"))).problem(request))
                .isEmpty();
        JsonObject response = v.getJsonObject("response");
        long serverId = Long.parseUnsignedLong(response.getString("server_id"));
        var results = new ArrayList<Result>();
        rig.ask(request, Rig.servers(serverId), results::add);

        assertThat(rig.deliver(Vectors.bytes(response, "hex"))).isEqualTo(!response.getBoolean("keep_port"));

        List<Result.Usage> usages = Vectors.list(response, "resources").stream()
                .map(r -> new Result.Usage(r.getLong("actual_rate"), r.getInteger("deficit")))
                .toList();
        List<Result.Reading> readings = Vectors.list(response, "guards").stream()
                .map(g -> new Result.Reading(g.getLong("current_latency_ms"), g.getLong("threshold_ms")))
                .toList();
        assertThat(results)
                .containsExactly(
                        response.getBoolean("granted")
                                ? new Result.Granted(serverId, usages, readings)
                                : new Result.Denied(serverId, usages, readings));
    }

    private static Bucket bucket(JsonObject v) {
        return Bucket.of(Vectors.name(v), v.getLong("rate_limit"), Duration.ofMillis(v.getLong("window_ms")));
    }

    private static Tracker tracker(JsonObject v) {
        return Tracker.named(Vectors.name(v))
                .withTtl(Duration.ofMillis(v.getLong("ttl_ms")))
                .withMaxSamples(v.getLong("max_samples"))
                .withMinSamples(v.getLong("min_sample_threshold"))
                .withBufferSize(v.getLong("buffer_size", 32L));
    }
}
