package rlgateway.app.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.app.Main;
import rlgateway.engine.EngineError;
import rlgateway.engine.Verdict;
import rlgateway.responder.Mode;
import rlgateway.responder.Responder;

class ProbeCommandTest {
    private final Responder responder = Responder.builder().servers(2).start();
    private final StringWriter out = new StringWriter();

    @TempDir
    Path folder;

    @AfterEach
    void stop() {
        responder.close();
        assertThat(out.toString()).doesNotContain(responder.keyText().substring(30, 60));
    }

    @Test
    void walksFromTheKeyToAVerdictAndThenMeasuresLoad() throws IOException {
        assertThat(probe(ratelimitly("650ms"), "--clients", "8", "--requests", "500"))
                .as(out.toString())
                .isZero();
        assertThat(out.toString().lines().map(line -> line.split(" +", -1)[1]))
                .containsExactly(
                        "engine",
                        "key",
                        "srv",
                        "addresses",
                        "addresses",
                        "server",
                        "server",
                        "verdict",
                        "load",
                        "latency");
        assertThat(out.toString()).contains("rl-aes key 1", "500 requests from 8 clients", "500 allowed", "p99 ");
    }

    @ParameterizedTest
    @CsvSource({
        "NO_SRV, FAIL +srv .*has no SRV record",
        "NO_ADDRESS, FAIL +addresses ",
        "BAD_AUTH, FAIL +server .*not authentic"
    })
    void stopsAtTheStepThatFails(Mode fault, String expected) throws IOException {
        responder.mode(fault);
        responder.servers().get(1).mode(Mode.REAL);
        assertThat(probe(ratelimitly("20ms"))).isOne();
        assertThat(out.toString()).containsPattern(expected).doesNotContain("verdict");
    }

    @Test
    void namesASilentServerThatAHealthyOneWouldHide() throws IOException {
        responder.servers().get(0).mode(Mode.DROP);
        assertThat(probe(ratelimitly("300ms"))).isOne();
        assertThat(out.toString())
                .containsPattern("FAIL +server +s-" + responder.servers().get(0).id() + ".*no answer")
                .containsPattern("s-" + responder.servers().get(1).id() + ".* answers in");
    }

    @Test
    void failsWhenTheRoundTripIsLongerThanTheHorizon() throws IOException {
        responder.delay(Duration.ofMillis(20));
        assertThat(probe(ratelimitly("5ms"))).isOne();
        assertThat(out.toString()).contains("the horizon 15 ms, so its answers come too late");
    }

    @Test
    void loadsTheLocalEngineToo() throws IOException {
        assertThat(probe("", "--duration", "200ms")).isZero();
        assertThat(out.toString()).contains("local", "0 denied, 0 without a decision");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--clients 0", "--requests 0", "--duration 10", "--requests 5 --duration 1s"})
    void refusesAnImpossibleLoad(String options) throws IOException {
        assertThat(probe("", options.split(" ", -1))).isEqualTo(2);
    }

    @Test
    void percentilesAreOfTheDecidedCallsToWithinOnePercent() {
        var tally = new Tally();
        for (int micros = 1; micros <= 1000; micros++) {
            tally.add(new Verdict.Denied(List.of(), null), micros * 1000L);
        }
        tally.add(new Verdict.Undecided(EngineError.TIMEOUT), 60_000_000);
        assertThat(tally.percentile(0.5)).isCloseTo(500_000, withinPercentage(1));
        assertThat(tally.percentile(1)).isCloseTo(1_000_000, withinPercentage(1));
    }

    private String ratelimitly(String unit) {
        return """
                engine { type = ratelimitly, key = "%s", tenant = "%s", policy.unit = %s }
                resolver { servers = ["127.0.0.1:%d"], timeout = 20s }
                """.formatted(
                        responder.keyText(),
                        responder.tenant(),
                        unit,
                        responder.dns().address().getPort());
    }

    private int probe(String engine, String... options) throws IOException {
        Path file =
                Files.writeString(folder.resolve("gateway.conf"), engine + "locations = [ { respond.status = 200 } ]");
        String[] arguments = Stream.concat(Stream.of("probe", file.toString()), Stream.of(options))
                .toArray(String[]::new);
        return Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(out))
                .execute(arguments);
    }
}
