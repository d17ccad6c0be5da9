package rlgateway.observe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.internal.logging.InternalLoggerFactory;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import rlgateway.rules.Events;
import rlgateway.rules.Events.Level;

class DiagnosticsTest {
    private final ByteArrayOutputStream stream = new ByteArrayOutputStream();
    private final AtomicLong nanos = new AtomicLong();
    private final Diagnostics events = new Diagnostics(stream, nanos::get);

    @AfterEach
    void close() {
        LibraryLogging.sendTo(Events.NONE);
        events.close();
    }

    private List<String> linesWithoutTime() {
        events.close();
        return stream.toString(UTF_8)
                .lines()
                .map(line -> line.replaceFirst("^\\d{4}-\\S+Z ", ""))
                .toList();
    }

    @Test
    void anEventIsOneEscapedLine() {
        events.warn("upstream_down", "server", "10.0.0.1:80", "cause", "a \"b\"\nc", "empty", "", "tries", 3);
        assertThat(linesWithoutTime())
                .containsExactly(
                        "WARN upstream_down server=10.0.0.1:80 cause=\"a \\\"b\\\"\\x0Ac\" empty=\"\" tries=3");
    }

    @Test
    void aFloodIsCountedAndDoesNotSilenceOtherEvents() {
        IntStream.range(0, 1000).forEach(at -> events.warn("flood"));
        events.info("other");
        nanos.addAndGet(Duration.ofSeconds(1).toNanos());
        events.warn("flood");
        events.warn("flood");

        List<String> lines = linesWithoutTime();
        assertThat(lines.subList(Diagnostics.BURST, lines.size()))
                .containsExactly("INFO other", "WARN flood suppressed=950", "WARN flood suppressed=1");
        assertThat(events.counts()).containsEntry("flood", 1002L).containsEntry("other", 1L);
    }

    @Test
    void theTailOfAFloodIsToldOnceItIsOver() throws Exception {
        IntStream.range(0, Diagnostics.BURST + 4).forEach(at -> events.warn("flood"));
        nanos.addAndGet(Duration.ofSeconds(2).toNanos());
        while (!stream.toString(UTF_8).contains("flood suppressed=4")) {
            Thread.sleep(10);
        }
    }

    @Test
    void aTemporaryLevelOutlastsAReloadAndThenEnds() {
        events.setLevelFor(Level.DEBUG, Duration.ofMinutes(1));
        events.setLevel(Level.WARN);
        assertThat(events.debugging()).isTrue();
        events.debug("seen");
        nanos.addAndGet(Duration.ofMinutes(1).toNanos());
        events.debug("unseen");
        events.info("counted");

        assertThat(linesWithoutTime()).containsExactly("DEBUG seen");
        assertThat(events.counts()).containsOnlyKeys("seen", "counted");
    }

    @Test
    void aStuckStreamHoldsUpNobody() {
        Stuck stuck = new Stuck();
        try (Diagnostics blocked = new Diagnostics(stuck, () -> nanos.addAndGet(1_000_000_000))) {
            IntStream.range(0, 20_000).forEach(at -> blocked.warn("big", "value", "x".repeat(5000)));
            assertThat(blocked.lostLines()).isPositive();
            stuck.release();
        }
    }

    @Test
    void librariesLogOneLineWithNothingThatCouldBeASecret() {
        LibraryLogging.sendTo(events);
        Exception failure = new IllegalArgumentException("bad password hunter2");
        io.vertx.core.internal.logging.LoggerFactory.getLogger("io.vertx.redis").error(failure.getMessage(), failure);
        InternalLoggerFactory.getInstance("io.netty.x").warn("cannot reach redis://me:hunter2@db:6379");
        LoggerFactory.getLogger("org.xbill.DNS").warn("bad {}", "hunter2");
        LoggerFactory.getLogger("org.xbill.DNS").info("chatter");
        LoggerFactory.getLogger("io.vertx.core.net.impl.ConnectionBase").error("Connection reset");

        assertThat(linesWithoutTime())
                .hasSize(3)
                .allMatch(line -> line.startsWith("WARN library_warning logger=") && !line.contains("hunter2"))
                .anyMatch(line -> line.contains("exception=java.lang.IllegalArgumentException at="))
                .anyMatch(line -> line.contains("db:6379"));
    }
}
