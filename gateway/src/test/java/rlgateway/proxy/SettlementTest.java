package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rlgateway.testing.Await;
import rlgateway.testing.Backend;
import rlgateway.testing.ExactEngine;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Wire;

/** Buckets that reserve 100 of 1000 at admission, and correct that from the response. */
@ParameterizedClass
@EnumSource
class SettlementTest {
    private volatile String acceptEncoding;

    @AutoClose
    private final Backend backend = new Backend(this::answer);

    @AutoClose
    private final RunningGateway gateway;

    SettlementTest(ExactEngine engine) {
        gateway = engine.start(backend, """
                buckets {
                  counted  { key = all, rate = "1000/h", cost = 100, count-status = [401, 403] }
                  refunded { key = all, rate = "1000/h", cost = 100, refund-status = [302] }
                  header   { key = all, rate = "1000/h", cost = 100, settle.header = X-Used }
                  json     { key = all, rate = "1000/h", cost = 100, settle.json = "/usage/total" }
                  spent    { key = all, rate = "1/h" }
                }
                locations = [
                  { path = "/counted", buckets = [counted] }
                  { path = "/refunded", buckets = [refunded] }
                  { path = "/header", buckets = [header] }
                  { path = "/json", buckets = [json] }
                  { path = "/refused", buckets = [json], upstream = "http://127.0.0.1:%d" }
                  { path = "/spend", buckets = [spent] }
                  { path = "/look", buckets = [spent, counted, refunded, header, json] }
                ]
                """.formatted(Await.freePort()));
        gateway.get("/spend");
    }

    private void answer(HttpServerRequest request) {
        acceptEncoding = request.getHeader("Accept-Encoding");
        String used = request.getParam("used", "null");
        String usage = "{\"usage\": {\"total\": " + used + "}}";
        HttpServerResponse response = request.response()
                .setStatusCode(Integer.parseInt(request.getParam("status", "200")))
                .putHeader("X-Used", used);
        switch (request.getParam("as", "json")) {
            case "json" -> response.end("{\"text\": \"" + "word ".repeat(50_000) + "\", " + usage.substring(1));
            case "lines" -> response.end("{\"usage\": {\"total\": 1}}\n" + usage + "\n");
            case "events" -> events(response).end("data: {\"usage\": null}\n\ndata: " + usage + "\n\ndata: [DONE]\n\n");
            case "endless" -> events(response).write("data: " + usage + "\n\n");
            default -> {}
        }
    }

    private static HttpServerResponse events(HttpServerResponse response) {
        return response.putHeader("Content-Type", "text/event-stream; charset=utf-8")
                .setChunked(true);
    }

    /** A denial shows what is left of every bucket, and spends none of it. */
    private void assertLeft(String bucket, long expected) {
        Pattern field = Pattern.compile("\"" + bucket + "\";a=(\\d+)");
        Await.until(bucket + " has " + expected + " left", () -> {
            Matcher left = field.matcher(
                    String.join(",", gateway.get("/look").headers().getAll("RateLimit")));
            return left.find() && Long.parseLong(left.group(1)) == expected;
        });
    }

    private void abortAfterFirstEvent(String target) throws IOException {
        try (Wire client = gateway.connect().request("GET", target)) {
            client.head();
            assertThat(client.chunk()).asString().contains("usage");
        }
        gateway.logOf(target);
    }

    @Test
    void theStatusDecidesWhatCounts() {
        for (int status : new int[] {200, 302, 401, 403, 500}) {
            assertThat(gateway.get("/counted?status=" + status).status()).isEqualTo(status);
            assertThat(gateway.get("/refunded?status=" + status).status()).isEqualTo(status);
        }
        assertLeft("counted", 800);
        assertLeft("refunded", 600);
    }

    @Test
    void aClientThatLeavesBeforeTheStatusKeepsItsCharge() throws IOException {
        int before = backend.requests();
        try (Wire client = gateway.connect()) {
            client.request("GET", "/counted?as=silence");
            Await.until("the upstream has the request", () -> backend.requests() > before);
        }
        assertThat(gateway.logOf("/counted?as=silence").getInteger("status")).isEqualTo(499);
        assertLeft("counted", 900);
    }

    @Test
    void aHeaderRefundsOrMakesDebt() {
        gateway.get("/header?used=7");
        assertLeft("header", 993);
        gateway.get("/header?used=lots");
        assertLeft("header", 893);
        assertThat(gateway.get("/header?used=5000").status()).isEqualTo(200);
        assertLeft("header", 0);
        assertThat(gateway.get("/header?used=0").status()).isEqualTo(429);
    }

    @Test
    void aBodyIsReadInEveryFormAndUncompressed() {
        assertThat(gateway.get("/json?used=7", "Accept-Encoding: gzip").body()).hasSizeGreaterThan(250_000);
        assertThat(acceptEncoding).isEqualTo("identity");
        gateway.get("/json?used=20&as=lines");
        gateway.get("/json?used=300&as=events");
        assertLeft("json", 673);
    }

    @Test
    void aReplyWithoutTheValueIsCountedAndPointedOut() {
        gateway.get("/json");
        gateway.awaitDiagnostic("settle_value_missing");
        assertLeft("json", 900);
    }

    @Test
    void leavingAStreamEarlyEarnsNoRefundAndEscapesNoDebt() throws IOException {
        abortAfterFirstEvent("/json?used=1&as=endless");
        assertLeft("json", 900);
        abortAfterFirstEvent("/json?used=500&as=endless");
        assertLeft("json", 400);
    }

    @Test
    void aRequestThatWasNeverSentIsRefunded() {
        assertThat(gateway.get("/refused").status()).isEqualTo(502);
        assertLeft("json", 1000);
    }
}
