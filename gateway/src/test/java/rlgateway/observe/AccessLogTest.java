package rlgateway.observe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rlgateway.rules.Events;
import rlgateway.rules.settings.AccessLogSettings;
import rlgateway.rules.settings.AccessLogSettings.Destination;
import rlgateway.rules.settings.AccessLogSettings.Format;
import rlgateway.rules.settings.LogField;
import rlgateway.testing.Tool;

class AccessLogTest {
    private static final Format TARGET = new Format.Custom(List.of("", ""), List.of(LogField.REQUEST_URI));
    private static final AccessLogSettings STDOUT = new AccessLogSettings(Destination.STDOUT, null, TARGET);

    @TempDir
    Path folder;

    private static AccessLogSettings to(Path file) {
        return new AccessLogSettings(Destination.FILE, file, TARGET);
    }

    private static AccessLog logTo(Path file, Events events) throws IOException {
        AccessLog log = new AccessLog(OutputStream.nullOutputStream(), events);
        log.reconfigure(to(file));
        return log;
    }

    private static void request(RequestObserver worker, String target) {
        RequestRecord record = new RequestRecord();
        record.target = target;
        worker.finished(record);
    }

    @Test
    void aLineAppearsWithoutAClose() throws Exception {
        Path file = Files.writeString(folder.resolve("access.log"), "/earlier\n");
        try (AccessLog log = logTo(file, Events.NONE)) {
            request(log.newObserver(), "/a");
            while (!Files.readString(file).equals("/earlier\n/a\n")) {
                Thread.sleep(10);
            }
        }
    }

    @Test
    void rotationUnderLoadLosesAndTearsNothing() throws Exception {
        Path file = folder.resolve("access.log");
        int each = 40_000;
        try (AccessLog log = logTo(file, Events.NONE)) {
            List<Thread> workers = IntStream.range(0, 3)
                    .mapToObj(worker -> new Thread(() -> {
                        RequestObserver observer = log.newObserver();
                        IntStream.range(0, each).forEach(at -> request(observer, "/" + worker + "/" + at));
                    }))
                    .toList();
            workers.forEach(Thread::start);
            for (int round = 0; round < 5 || workers.stream().anyMatch(Thread::isAlive); round++) {
                Files.move(file, folder.resolve("access.log." + round));
                log.reconfigure(to(file));
            }
            assertThat(log.lostLines()).isZero();
        }
        List<String> lines = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path rotated : files.toList()) {
                lines.addAll(Files.readAllLines(rotated));
            }
        }
        assertThat(lines).hasSize(3 * each);
        assertThat(lines.stream()
                        .filter(line -> line.matches("/\\d/\\d+"))
                        .distinct()
                        .count())
                .isEqualTo(3L * each);
    }

    @Test
    void aFileThatCannotBeOpenedLeavesTheOldOneWorking() throws Exception {
        Path file = folder.resolve("access.log");
        try (AccessLog log = logTo(file, Events.NONE)) {
            assertThatIOException()
                    .isThrownBy(() -> log.reconfigure(to(folder.resolve("absent/a.log"))))
                    .withMessageContainingAll("access-log.path", "absent/a.log", "No such file");
            assertThatIOException()
                    .isThrownBy(() -> log.reconfigure(to(folder)))
                    .withMessageContaining("directory");
            request(log.newObserver(), "/a");
        }
        assertThat(file).hasContent("/a\n");
    }

    @Test
    void aStuckStreamCostsCountedLinesAndNoWait() throws Exception {
        Stuck stdout = new Stuck();
        AccessLog log = new AccessLog(stdout, Events.NONE);
        log.reconfigure(STDOUT);
        RequestObserver worker = log.newObserver();
        String target = "/" + "x".repeat(10_000);
        int sent = 4000;
        IntStream.range(0, sent).forEach(at -> request(worker, target));
        assertThat(log.lostLines()).isPositive();

        stdout.release();
        log.close();
        assertThat(stdout.toString(UTF_8).lines().filter(target::equals).count())
                .isEqualTo(sent - log.lostLines());
    }

    @Test
    void aPipeThatNobodyReadsHoldsUpNeitherTheStartNorAReload() throws Exception {
        Path pipe = folder.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        Path file = folder.resolve("access.log");
        try (AccessLog log = logTo(pipe, Events.NONE)) {
            RequestObserver worker = log.newObserver();
            IntStream.range(0, 1000).forEach(at -> request(worker, "/" + "x".repeat(1000)));
            log.reconfigure(to(file));
            request(worker, "/after");
            while (log.lostLines() == 0) {
                Thread.sleep(10);
            }
        }
        assertThat(file).hasContent("/after\n");
    }

    @Test
    void aFullDiskIsCountedAndTold() throws Exception {
        List<String> told = new CopyOnWriteArrayList<>();
        AccessLog log = logTo(Path.of("/dev/full"), (level, name, fields) -> told.add(name + List.of(fields)));
        RequestObserver worker = log.newObserver();
        IntStream.range(0, 7).forEach(at -> request(worker, "/a"));
        log.close();
        assertThat(log.lostLines()).isEqualTo(7);
        assertThat(told.get(0)).contains("access_log_lines_lost", "No space left");
    }

    /** Logs 15 lines of 100 bytes, and prints how many were lost. */
    static final class FillsItsDisk {
        private FillsItsDisk() {}

        public static void main(String[] arguments) throws IOException {
            AccessLog log = logTo(Path.of(arguments[0]), Events.NONE);
            RequestObserver worker = log.newObserver();
            IntStream.range(0, 15).forEach(at -> request(worker, "x".repeat(99)));
            log.close();
            System.out.print(log.lostLines());
        }
    }

    @Test
    void aDiskThatFillsInMidLineKeepsOnlyWholeLines() throws Exception {
        Path file = folder.resolve("access.log");
        String lost = Tool.run(
                "prlimit",
                "--fsize=550",
                System.getProperty("java.home") + "/bin/java",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                FillsItsDisk.class.getName(),
                file.toString());
        assertThat(file).hasSize(500);
        assertThat(lost).endsWith("10");
    }

    @Test
    void aPipeGetsWholeLinesInPiecesThatOtherWritersCannotSplit() throws Exception {
        List<String> writes = new ArrayList<>();
        String lines = "short line\n".repeat(1000) + "y".repeat(5000) + "\nlast\n";
        new LineSink(new WritableByteChannel() {
                    @Override
                    public int write(ByteBuffer piece) {
                        writes.add(UTF_8.decode(piece).toString());
                        return 1;
                    }

                    @Override
                    public boolean isOpen() {
                        return true;
                    }

                    @Override
                    public void close() {}
                })
                .write(ByteBuffer.wrap(lines.getBytes(UTF_8)));
        assertThat(String.join("", writes)).isEqualTo(lines);
        assertThat(writes)
                .allMatch(piece -> piece.endsWith("\n")
                        && (piece.length() <= 4096 || piece.lines().count() == 1));
    }

    @Test
    void itCanBeSwitchedOffAndOn() throws Exception {
        ByteArrayOutputStream stdout = new ByteArrayOutputStream();
        try (AccessLog log = new AccessLog(stdout, Events.NONE)) {
            RequestObserver worker = log.newObserver();
            log.reconfigure(STDOUT);
            request(worker, "/1");
            log.reconfigure(new AccessLogSettings(Destination.OFF, null, TARGET));
            request(worker, "/2");
            log.reconfigure(STDOUT);
            request(worker, "/3");
        }
        assertThat(stdout.toString(UTF_8)).isEqualTo("/1\n/3\n");
    }
}
