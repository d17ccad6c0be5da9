package rlgateway.client.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.json.JsonObject;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import rlgateway.client.Vectors;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;
import rlgateway.client.key.Dialect;
import rlgateway.client.key.Entropy;
import rlgateway.client.wire.Pdu.GuardBlock;
import rlgateway.client.wire.Pdu.ReportBlock;
import rlgateway.client.wire.Pdu.ResourceBlock;
import rlgateway.client.wire.Pdu.TrackerBlock;

class CodecTest {
    private static final int COOKIE_PDU_AT = 76;
    private static final Header HEADER = new Header(1, new Id(2, 3), 4, true);
    private static final Pdu ANSWER = new Pdu.RateResponse(
            List.of(new GuardBlock(new TrackerBlock(new Id(5, 6), 7, 8, 0, 9), 10, 11)),
            List.of(new ResourceBlock(new Id(12, 13), 1000, 14, 15)));

    @TestFactory
    Stream<DynamicTest> blake2s() {
        return Vectors.published(
                "blake2s_256",
                v -> assertThat(Id.blake2s(Vectors.bytes(v, "input_hex"))).isEqualTo(Vectors.bytes(v, "digest")));
    }

    @TestFactory
    Stream<DynamicTest> labels() {
        return Vectors.published("label_tlvs", v -> checkPdu(v, request(v), 12, "hex"));
    }

    @TestFactory
    Stream<DynamicTest> requestBodies() {
        return Vectors.published("rate_request_bodies", v -> checkPdu(v, request(v), 8, "pdu_from_offset_8_hex"));
    }

    @TestFactory
    Stream<DynamicTest> requests() {
        return Vectors.published("rate_request_pdus", v -> checkPdu(v, request(v), 0, "hex"));
    }

    @TestFactory
    Stream<DynamicTest> responses() {
        return Vectors.published("rate_response_pdus", v -> checkPdu(v, response(v), 0, "hex"));
    }

    @TestFactory
    Stream<DynamicTest> reports() {
        return Vectors.published("latency_report_pdus", v -> {
            var blocks =
                    Vectors.list(v, "reports").stream().map(r -> new ReportBlock(tracker(r), r.getLong("observed_ms")));
            checkPdu(v, new Pdu.LatencyReport(blocks.toList()), 0, "hex");
        });
    }

    @TestFactory
    Stream<DynamicTest> responseDatagrams() {
        return Vectors.published("response_datagrams", v -> {
            var codec = new Codec(ApiKey.parse(v.getString("key")), Vectors.scripted(v.getString("nonce", "")));
            var header = new Header(
                    Long.parseLong(v.getString("server_id")),
                    Id.of(Vectors.bytes(v, "unique_id")),
                    v.getLong("timestamp_ms"),
                    v.getBoolean("keep_port"));
            byte[] datagram = codec.encode(header, response(v));
            assertThat(datagram).isEqualTo(Vectors.bytes(v, "computed_hex"));
            v.getJsonObject("published_slices")
                    .forEach(slice -> assertThat(HexFormat.of()
                                    .formatHex(datagram, Integer.parseInt(slice.getKey()), datagram.length))
                            .startsWith((String) slice.getValue()));
            assertThat(Codec.peek(datagram, datagram.length)).isEqualTo(header);
            assertThat(decode(codec, datagram)).isEqualTo(response(v));
        });
    }

    @Test
    void anAesDatagramWithAnyBitChangedIsRefused() {
        Codec codec = codec(Auth.AES, Dialect.CURRENT_1);
        byte[] good = codec.encode(HEADER, ANSWER);
        for (int bit = 0; bit < good.length * 8; bit++) {
            byte[] bad = good.clone();
            bad[bit / 8] ^= (byte) (1 << (bit % 8));
            assertThatThrownBy(() -> codec.decode(bad, bad.length)).isInstanceOf(BadDatagramException.class);
        }
        assertThat(decode(codec, good)).isEqualTo(ANSWER);
    }

    @Property(seed = "3")
    void everyTruncationIsRefused(@ForAll Auth auth, @ForAll Dialect dialect) {
        Codec codec = codec(auth, dialect);
        byte[] good = codec.encode(HEADER, ANSWER);
        for (int length = 0; length < good.length; length++) {
            int cut = length;
            if (Codec.peek(good, cut) != null) {
                assertThatThrownBy(() -> codec.decode(good.clone(), cut)).isInstanceOf(BadDatagramException.class);
            }
        }
        assertThat(decode(codec, good)).isEqualTo(ANSWER);
    }

    @Property(tries = 500, seed = "4")
    void anAuthenticButGarbledPduIsReadOrRefusedCleanly(@ForAll long seed, @ForAll Dialect dialect) {
        Codec codec = codec(Auth.COOKIE, dialect);
        var answer = (Pdu.RateResponse) ANSWER;
        byte[] datagram = codec.encode(HEADER, new Pdu.RateRequest(60, answer.guards(), answer.resources(), "label"));
        var random = new Random(seed);
        for (int i = 0; i < 3; i++) {
            datagram[COOKIE_PDU_AT + random.nextInt(datagram.length - COOKIE_PDU_AT)] = (byte) random.nextInt();
        }
        try {
            assertThat(codec.decode(datagram, datagram.length)).isInstanceOf(Pdu.RateRequest.class);
        } catch (BadDatagramException refused) {
            assertThat(refused.getMessage()).containsAnyOf("cut short", "type unknown");
        }
    }

    @Test
    void skipsTheExcessOfALongerHeader() {
        Codec codec = codec(Auth.COOKIE, Dialect.CURRENT_2);
        byte[] usual = codec.encode(HEADER, ANSWER);
        byte[] longer = Arrays.copyOf(usual, usual.length + 8);
        System.arraycopy(usual, 40, longer, 48, usual.length - 40);
        longer[2] = 48;
        assertThat(decode(codec, longer)).isEqualTo(ANSWER);
    }

    private static void checkPdu(JsonObject vector, Pdu pdu, int from, String field) {
        Codec codec = codec(Auth.COOKIE, Vectors.dialect(vector));
        byte[] datagram = codec.encode(HEADER, pdu);
        assertThat(HexFormat.of().formatHex(datagram, COOKIE_PDU_AT + from, datagram.length))
                .isEqualTo(vector.getString(field));
        assertThat(decode(codec, datagram)).isEqualTo(pdu);
    }

    private static Codec codec(Auth auth, Dialect dialect) {
        return new Codec(ApiKey.parse(ApiKey.synthetic(auth, dialect, 1)), Entropy.secure());
    }

    private static Pdu decode(Codec codec, byte[] datagram) {
        try {
            return codec.decode(datagram, datagram.length);
        } catch (BadDatagramException e) {
            throw new AssertionError(e);
        }
    }

    private static Pdu request(JsonObject v) {
        return new Pdu.RateRequest(
                v.getLong("dedup_ttl_ms", 60L),
                guards(v),
                resources(v, "rate_limit", "tokens"),
                v.getString("label", ""));
    }

    private static Pdu response(JsonObject v) {
        return new Pdu.RateResponse(guards(v), resources(v, "actual_rate", "deficit"));
    }

    private static List<GuardBlock> guards(JsonObject v) {
        return Vectors.list(v, "guards").stream()
                .map(g -> new GuardBlock(tracker(g), g.getLong("threshold_ms"), g.getLong("current_latency_ms", 0L)))
                .toList();
    }

    private static List<ResourceBlock> resources(JsonObject v, String rate, String tokens) {
        return Vectors.list(v, "resources").stream()
                .map(r -> new ResourceBlock(
                        Id.of(Vectors.bytes(r, "id")), r.getLong("window_ms"), r.getLong(rate), r.getInteger(tokens)))
                .toList();
    }

    private static TrackerBlock tracker(JsonObject t) {
        return new TrackerBlock(
                Id.of(Vectors.bytes(t, "id")),
                t.getLong("ttl_ms"),
                t.getLong("max_samples"),
                t.getLong("buffer_size", 0L),
                t.getLong("min_sample_threshold"));
    }
}
