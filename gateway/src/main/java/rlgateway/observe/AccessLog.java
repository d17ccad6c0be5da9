package rlgateway.observe;

import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Events;
import rlgateway.rules.settings.AccessLogSettings;

/** The process's access log. It is off until {@link #reconfigure} is called. */
public final class AccessLog implements AutoCloseable {
    private final OutputStream stdout;
    private final Events events;
    private final LongAdder lost = new LongAdder();

    /** Outlives reloads: standard output cannot be reopened, and a second thread on it could tear long lines. */
    private @Nullable LineWriter stdoutWriter;

    private boolean closed;
    private volatile @Nullable Output output;

    /** @param file null for standard output */
    private record Output(
            AccessLogSettings.Format format,
            LineWriter writer,
            @Nullable FileChannel file) {}

    /** @param stdout is never closed; a {@code PrintStream} would hide failures, so pass the stream beneath it */
    public AccessLog(OutputStream stdout, Events events) {
        this.stdout = stdout;
        this.events = events;
    }

    /**
     * Changes to these settings and opens their file anew, as log rotation needs. It blocks.
     *
     * @throws IOException with a message for the operator; the log goes on as it was
     */
    public synchronized void reconfigure(AccessLogSettings settings) throws IOException {
        if (closed) {
            return;
        }
        changeTo(
                switch (settings.destination()) {
                    case OFF -> null;
                    case STDOUT -> new Output(settings.format(), stdoutWriter(), null);
                    case FILE -> {
                        FileChannel file = open(Objects.requireNonNull(settings.file()));
                        yield new Output(settings.format(), startWriter(file), file);
                    }
                });
    }

    /** For one worker, which keeps it across reloads. */
    public RequestObserver newObserver() {
        return new WorkerLog();
    }

    public long lostLines() {
        return lost.sum();
    }

    /** Writes the lines that are waiting, unless their destination is stuck. */
    @Override
    public synchronized void close() {
        closed = true;
        changeTo(null);
        if (stdoutWriter != null) {
            stdoutWriter.close();
        }
    }

    private void changeTo(@Nullable Output next) {
        Output old = output;
        output = next;
        if (old != null && old.file() != null) {
            old.writer().close();
            try {
                old.file().close();
            } catch (IOException failure) {
                events.error("access_log_close_failed", "cause", String.valueOf(failure.getMessage()));
            }
        }
    }

    private static FileChannel open(Path path) throws IOException {
        try {
            // Opened only for writing, a named pipe would hold up the start or reload until it has a reader.
            boolean special = Files.isReadable(path) && !Files.isRegularFile(path);
            return special
                    ? new RandomAccessFile(path.toFile(), "rw").getChannel()
                    : new FileOutputStream(path.toFile(), true).getChannel();
        } catch (FileNotFoundException failure) {
            throw new IOException("access-log.path: cannot open " + failure.getMessage(), failure);
        }
    }

    private LineWriter stdoutWriter() {
        if (stdoutWriter == null) {
            stdoutWriter = startWriter(Channels.newChannel(stdout));
        }
        return stdoutWriter;
    }

    private LineWriter startWriter(WritableByteChannel channel) {
        LineWriter writer = new LineWriter("rl-access-log", channel, (lines, cause) -> {
            lost.add(lines);
            events.error("access_log_lines_lost", "lines", lines, "cause", cause);
        });
        writer.start();
        return writer;
    }

    private record Binding(Output output, LineFormat format, LineWriter.Lane lane) {}

    private final class WorkerLog implements RequestObserver {
        private @Nullable Binding binding;
        private LineWriter.@Nullable Lane stdoutLane;

        @Override
        @SuppressWarnings("ReferenceEquality") // Each reload makes a new Output, even of equal settings.
        public void finished(RequestRecord record) {
            // A writer refuses a line only once a reload has put another in its place.
            for (Output current = output; current != null; current = output) {
                if (binding == null || binding.output() != current) {
                    binding = new Binding(current, new LineFormat(current.format()), laneOf(current));
                }
                if (binding.lane().append(binding.format().format(record))) {
                    return;
                }
            }
        }

        private LineWriter.Lane laneOf(Output current) {
            if (current.file() != null) {
                return current.writer().newLane();
            }
            if (stdoutLane == null) {
                stdoutLane = current.writer().newLane();
            }
            return stdoutLane;
        }
    }
}
