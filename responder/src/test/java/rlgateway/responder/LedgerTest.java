package rlgateway.responder;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import rlgateway.client.key.Quotas;
import rlgateway.client.wire.Id;
import rlgateway.client.wire.Pdu;
import rlgateway.client.wire.Pdu.GuardBlock;
import rlgateway.client.wire.Pdu.ReportBlock;
import rlgateway.client.wire.Pdu.ResourceBlock;
import rlgateway.client.wire.Pdu.TrackerBlock;

class LedgerTest {
    private static final TrackerBlock TRACKER = new TrackerBlock(new Id(9, 9), 1000, 3, 0, 2);

    private final Ledger ledger = new Ledger(new Quotas(2, 2, 2, 8, 300, Quotas.NO_CAP));

    @Test
    void theWindowSlides() {
        assertThat(deficits(0, bucket(1, 2))).containsExactly(0);
        assertThat(deficits(600, bucket(1, 1))).containsExactly(0);
        assertThat(deficits(999, bucket(1, 1))).containsExactly(1);
        assertThat(deficits(1000, bucket(1, 3))).containsExactly(1);
        assertThat(deficits(1000, bucket(1, 2))).containsExactly(0);
    }

    @Test
    void aDenialSpendsNothing() {
        assertThat(deficits(0, bucket(1, 3), bucket(2, 4))).containsExactly(0, 1);
        assertThat(deficits(0, bucket(1, 2), bucket(1, 2))).containsExactly(0, 1);
        assertThat(deficits(0, bucket(1, 3))).containsExactly(0);
    }

    @Test
    void bucketsBeyondTheQuotaAreDeniedUntilOthersExpire() {
        assertThat(deficits(0, bucket(1, 1), bucket(2, 1))).containsExactly(0, 0);
        assertThat(deficits(0, bucket(3, 1))).containsExactly(1);
        assertThat(deficits(20_000, bucket(3, 1))).containsExactly(0);
    }

    @Test
    void latencyIsTheLowestOfEnoughRecentSamples() {
        assertThat(latencyAfter(10, 0)).isZero();
        assertThat(latencyAfter(300, 0)).isEqualTo(10);
        assertThat(latencyAfter(200, 0)).isEqualTo(10);
        assertThat(latencyAfter(400, 500)).isEqualTo(200);
        assertThat(latencyAfter(500, 1000)).isEqualTo(400);
        assertThat(latencyAfter(500, 5000)).isZero();
    }

    private long latencyAfter(long sample, long now) {
        ledger.record(new ReportBlock(TRACKER, sample), now);
        var request = new Pdu.RateRequest(60, List.of(new GuardBlock(TRACKER, 100, 0)), List.of(), "");
        return ledger.decide(request, now).guards().get(0).latencyMillis();
    }

    private List<Integer> deficits(long now, ResourceBlock... resources) {
        return ledger.decide(new Pdu.RateRequest(60, List.of(), List.of(resources), ""), now).resources().stream()
                .map(ResourceBlock::tokens)
                .toList();
    }

    private static ResourceBlock bucket(int id, int tokens) {
        return new ResourceBlock(new Id(id, 0), 1000, 3, tokens);
    }
}
