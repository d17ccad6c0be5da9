package rlgateway.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;
import rlgateway.client.key.Dialect;

class KeyLimitsTest {
    private static ApiKey key(Auth auth, Dialect dialect) {
        return ApiKey.parse(ApiKey.synthetic(auth, dialect, 1));
    }

    @ParameterizedTest
    @CsvSource({"AES,CLASSIC,27,31", "COOKIE,CLASSIC,27,30", "AES,CURRENT_1,31,34", "COOKIE,CURRENT_2,30,34"})
    void fillsADatagramAndNoMore(Auth auth, Dialect dialect, int guards, int reports) {
        var limits = new KeyLimits(key(auth, dialect));
        assertThat(limits.checkFits(39, 0, 0)).isEmpty();
        assertThat(limits.checkFits(40, 0, 0)).isPresent();
        assertThat(limits.checkFits(39, 0, 20)).isPresent();
        assertThat(limits.checkFits(0, guards, 0)).isEmpty();
        assertThat(limits.checkFits(0, guards + 1, 0)).isPresent();

        List<Sample> samples = IntStream.rangeClosed(0, reports)
                .mapToObj(i -> new Sample(Tracker.named("t" + i), Duration.ZERO))
                .toList();
        assertThat(new Messages(key(auth, dialect)).reports(samples, dropped -> {}))
                .extracting(pdu -> pdu.reports().size())
                .containsExactly(reports, 1);
    }

    @Test
    void refusesAHorizonAboveTheKeys() {
        ApiKey key = key(Auth.AES, Dialect.CURRENT_1);
        assertThat(new KeyLimits(key).checkHorizon(RequestPolicy.singleRound(Duration.ofSeconds(2))))
                .isEmpty();
        assertThatThrownBy(() -> RatelimitlyClient.builder(key)
                        .servers(() -> null)
                        .policy(RequestPolicy.standard(Duration.ofMillis(667)))
                        .build())
                .hasMessageContaining("horizon is 2001 ms and the key allows 2000 ms");
    }

    @Test
    void aClassicBufferAboveTheQuotaFailsAGuardAndLeavesOutAReport() {
        Tracker wide = Tracker.named("wide").withBufferSize(1025);
        Request guarded = Request.of().withGuards(wide.below(Duration.ofMillis(1)));
        var classic = new Messages(key(Auth.AES, Dialect.CLASSIC));
        var dropped = new ArrayList<String>();

        assertThat(classic.problem(guarded)).isPresent();
        assertThat(classic.reports(List.of(new Sample(wide, Duration.ZERO)), dropped::add))
                .isEmpty();
        assertThat(dropped).hasSize(1);
        assertThat(new Messages(key(Auth.AES, Dialect.CURRENT_1)).problem(guarded))
                .isEmpty();
    }

    @Test
    void samplesOfOneTrackerTravelApartAndAreAtLeastOneMillisecond() {
        var sample = new Sample(Tracker.named("t"), Duration.ofNanos(5));
        assertThat(new Messages(key(Auth.AES, Dialect.CURRENT_1)).reports(List.of(sample, sample), dropped -> {}))
                .extracting(pdu -> pdu.reports().get(0).observedMillis())
                .containsExactly(1L, 1L);
    }

    @Test
    void refusesValuesThatTheWireWouldCut() {
        assertThatThrownBy(() -> Bucket.of("a", 1L << 32, Duration.ofSeconds(1)))
                .hasMessageContaining("limit");
        assertThatThrownBy(() -> Bucket.of("a", 1, Duration.ofSeconds(1)).tokens(65536))
                .hasMessageContaining("tokens");
        assertThatThrownBy(() -> Tracker.named("t").below(Duration.ofNanos(1_500_000)))
                .hasMessageContaining("threshold");
    }
}
