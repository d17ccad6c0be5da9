package rlgateway.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import rlgateway.testing.Response;
import rlgateway.testing.RunningGateway;
import rlgateway.testing.Wire;

/** The responses that the gateway makes itself, and the fields that it adds to all. */
class AnswersTest {
    private static RunningGateway gateway;

    @BeforeAll
    static void start() {
        gateway = RunningGateway.start("""
                buckets {
                  hourly { key = "$location", rate = "2/h" }
                  daily { key = "$location", rate = "100/d", cost = 10 }
                  brief { key = "$location", rate = "5/100ms" }
                  once { key = "$location", rate = "1/h" }
                }
                locations = [
                  { path = "/draft-12", buckets = [hourly, daily], respond.status = 200 }
                  { path = "/draft-10", buckets = [hourly], respond.status = 200, rate-limit-headers = draft-10 }
                  { path = "/legacy", buckets = [daily, hourly], respond.status = 200, rate-limit-headers = legacy }
                  { path = "/off", buckets = [once], respond.status = 200, rate-limit-headers = off }
                  { path = "/brief", buckets = [brief], respond.status = 200 }
                  { path = "/problem", buckets = [once], respond.status = 200, response-headers { X-Site = "$host" } }
                  { path = "/page", buckets = [once], respond.status = 200
                    deny { status = 503, headers { Content-Type = "text/html" }, body = "<p>Wait, $arg_name</p>" } }
                  { path = "/json", respond { headers { Content-Type = "application/json", X-Name = "$arg_name" }, body = "{\\"name\\": \\"$arg_name\\"}" } }
                  { path = "/hello", respond { status = 200, body = "hello" } }
                ]
                """);
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @Test
    void draft12ListsEveryRateBucket() {
        Response response = gateway.get("/draft-12");
        assertThat(response.header("RateLimit-Policy")).isEqualTo("\"hourly\";q=2;w=3600, \"daily\";q=100;w=86400");
        assertThat(response.header("RateLimit")).isEqualTo("\"hourly\";a=1;w=3600, \"daily\";a=90;w=86400");
    }

    @Test
    void draft10HasItsOwnParameters() {
        assertThat(gateway.get("/draft-10").header("RateLimit")).isEqualTo("\"hourly\";r=1;t=3600");
    }

    @Test
    void legacyTellsOfTheTightestLimit() {
        Response response = gateway.get("/legacy");
        assertThat(Stream.of("Limit", "Remaining", "Reset").map(field -> response.header("X-RateLimit-" + field)))
                .containsExactly("2", "1", "3600");
        assertThat(response.header("RateLimit")).isNull();
    }

    @Test
    void offLeavesOnlyRetryAfter() {
        gateway.get("/off");
        Response denied = gateway.get("/off");
        assertThat(denied.headers().names())
                .contains("retry-after")
                .noneMatch(name -> name.toLowerCase(Locale.ROOT).contains("ratelimit"));
    }

    @Test
    void aWindowUnderASecondIsToldPerSecond() {
        assertThat(gateway.get("/brief").header("RateLimit-Policy")).isEqualTo("\"brief\";q=50;w=1");
    }

    @Test
    void aDenialSaysWhatDeniedAndForHowLong() {
        gateway.get("/problem");
        Response denied = gateway.get("/problem?second");
        assertThat(denied.status()).isEqualTo(429);
        assertThat(denied.header("Content-Type")).isEqualTo("application/problem+json");
        assertThat(denied.json().getMap())
                .containsEntry("status", 429)
                .containsEntry("violated-policies", List.of("once"));
        assertThat(Integer.parseInt(denied.header("Retry-After"))).isBetween(3500, 3600);
        assertThat(denied.header("RateLimit")).isEqualTo("\"once\";a=0;w=" + denied.header("Retry-After"));
        assertThat(denied.header("X-Site")).isEqualTo("gateway.test");
        assertThat(gateway.logOf("/problem?second").getMap())
                .containsEntry("verdict", "deny")
                .containsEntry("outcome", "denied")
                .containsEntry("denied_by", "once")
                .containsEntry("body_bytes_sent", denied.bytes().length)
                .containsEntry("request_id", denied.header("X-Request-Id"));
    }

    @Test
    void aClientsTextStaysTextInAPage() {
        gateway.get("/page");
        Response denied = gateway.get("/page?name=%3Cscript%3E");
        assertThat(denied.status()).isEqualTo(503);
        assertThat(denied.body()).isEqualTo("<p>Wait, &lt;script&gt;</p>");
    }

    @Test
    void aClientsTextStaysTextInJsonAndInAHeader() {
        Response response = gateway.get("/json?name=%22%0D%0ASet-Cookie:+a");
        assertThat(response.json().getString("name")).isEqualTo("\"\r\nSet-Cookie: a");
        assertThat(response.header("X-Name")).isEqualTo("\"%0D%0ASet-Cookie: a");
        assertThat(response.header("Set-Cookie")).isNull();
    }

    @Test
    void headGetsTheLengthAndNoBody() throws IOException {
        try (Wire wire = gateway.connect()) {
            assertThat(wire.request("HEAD", "/hello").head().header("Content-Length"))
                    .isEqualTo("5");
            assertThat(wire.request("GET", "/hello").response().body()).isEqualTo("hello");
        }
    }

    @Test
    void optionsForTheWholeServerIsAnswered() throws IOException {
        try (Wire wire = gateway.connect()) {
            assertThat(wire.request("OPTIONS", "*").response().status()).isEqualTo(204);
            assertThat(wire.request("GET", "*").response().status()).isEqualTo(400);
        }
    }
}
