package rlgateway.observe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import rlgateway.rules.Octets;
import rlgateway.rules.Outcome;
import rlgateway.rules.settings.AccessLogSettings.Format;
import rlgateway.rules.settings.LogField;

class AccessLogFormatTest {
    private static RequestRecord denied() {
        RequestRecord record = new RequestRecord();
        record.worker = 1;
        record.endEpochMillis = Instant.parse("2026-03-09T14:05:09.042Z").toEpochMilli();
        record.remoteAddress = "192.0.2.7";
        record.method = "GET";
        record.target = "/a?b=1";
        record.protocol = "HTTP/1.1";
        record.headers = List.of(Map.entry("user-agent", "curl/8 (x)"));
        record.status = 429;
        record.bodyBytesSent = 120;
        record.outcome = Outcome.DENIED;
        record.verdict = "deny";
        record.deniedBy = List.of("per-ip", "plan");
        record.requestId = "id 1";
        record.admissionNanos = 7_900;
        record.requestNanos = 12_045_000;
        return record;
    }

    private static String line(Format format, RequestRecord record) {
        return textOf(new LineFormat(format).format(record));
    }

    private static String textOf(LineBuffer buffer) {
        return UTF_8.decode(buffer.view()).toString();
    }

    @Test
    void textIsTheCombinedFormatThenTheFieldsThatHaveAValue() {
        assertThat(line(new Format.Text(), denied()))
                .isEqualTo("192.0.2.7 - - [09/Mar/2026:14:05:09 +0000] \"GET /a?b=1 HTTP/1.1\" 429 120 \"-\""
                        + " \"curl/8 (x)\" worker=1 rl_verdict=deny outcome=denied denied_by=per-ip,plan"
                        + " admission_ms=0.007 request_ms=12.045 request_id=\"id 1\""
                        + " time_iso8601=2026-03-09T14:05:09.042Z\n");
    }

    @Test
    void aRequestThatCouldNotBeReadStillMakesALine() {
        RequestRecord record = new RequestRecord();
        record.status = 400;
        assertThat(line(new Format.Text(), record))
                .startsWith("- - - [01/Jan/1970:00:00:00 +0000] \"-\" 400 0 \"-\" \"-\" worker=0 rl_verdict=-"
                        + " outcome=refused ");
    }

    @Test
    void jsonHasEveryFieldWithItsType() {
        JsonObject json = new JsonObject(line(new Format.Json(), denied()));
        assertThat(json.fieldNames()).hasSize(LogField.values().length - 1).doesNotContain("pid");
        assertThat(json.getMap())
                .containsEntry("status", 429)
                .containsEntry("request_ms", 12.045)
                .containsEntry("denied_by", "per-ip,plan")
                .containsEntry("time_iso8601", "2026-03-09T14:05:09.042Z")
                .containsEntry("upstream_ms", null)
                .containsEntry("location", null);
    }

    @Test
    void aTemplateWritesADashForNoValue() {
        Format template = new Format.Custom(
                List.of("é ", " ", " ", "!"), List.of(LogField.STATUS, LogField.SERVER_ID, LogField.PID));
        assertThat(line(template, denied()))
                .isEqualTo("é 429 - " + ProcessHandle.current().pid() + "!\n");
    }

    @Property(seed = "1", tries = 300)
    void noBytesCanEndAFieldOrLineOfText(@ForAll @Size(min = 1, max = 40) byte[] sent) {
        RequestRecord record = denied();
        String octets = new String(sent, ISO_8859_1);
        record.target = octets;
        record.headers = List.of(Map.entry("User-Agent", octets));

        String line = line(new Format.Text(), record);

        assertThat(line).matches("[ -~]*\n");
        String agent = line.split("\"", -1)[5];
        assertThat(Pattern.compile("\\\\x(..)")
                        .matcher(agent)
                        .replaceAll(hex ->
                                Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(hex.group(1))))))
                .isEqualTo(octets);
    }

    @Property(seed = "2", tries = 300)
    void jsonStaysJsonAndKeepsAnyText(@ForAll String text) {
        RequestRecord record = denied();
        record.target = Octets.fromText("/" + text);
        Format template = new Format.Custom(List.of("{\"request_uri\":\"", "\"}"), List.of(LogField.REQUEST_URI));
        for (Format format : List.of(new Format.Json(), template)) {
            String line = line(format, record);
            assertThat(line).matches("[ -~]*\n");
            assertThat(new JsonObject(line).getString("request_uri")).isEqualTo("/" + text);
        }
    }

    @Test
    void aByteThatIsNotUtf8IsReplacedInJson() {
        RequestRecord record = denied();
        record.target = ISO_8859_1.decode(ByteBuffer.wrap(new byte[] {'/', -1})).toString();
        assertThat(line(new Format.Json(), record)).contains("\"/\\uFFFD\"");
    }

    @Property(seed = "3", tries = 300)
    void timesAgreeWithTheJdk(@ForAll @LongRange(max = 4_000_000_000_000L) long millis) {
        LineBuffer out = new LineBuffer();
        Timestamps times = new Timestamps();
        times.iso8601(millis, out);
        times.commonLog(millis, out);
        OffsetDateTime time = Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC);
        assertThat(textOf(out))
                .isEqualTo(DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX")
                                .format(time)
                        + DateTimeFormatter.ofPattern("dd/MMM/uuuu:HH:mm:ss Z", Locale.US)
                                .format(time));
    }
}
