package rlgateway.observe;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/**
 * A thread that carries lines to one destination, so that those who log never wait for it. Each of them fills a lane of
 * its own, which the thread swaps for an empty one in rounds.
 */
final class LineWriter {
    private static final long ROUND_NANOS = 50_000_000;
    /** A lane this full starts a round early. */
    private static final int HURRY_BYTES = 128 * 1024;
    /**
     * Shared by the lanes: about 60,000 lines, which carries a busy gateway over a disk's pause. Less on a small heap,
     * where a stuck log must fit beside the keys.
     */
    private static final int BACKLOG_BYTES =
            (int) Math.min(16 * 1024 * 1024, Runtime.getRuntime().maxMemory() / 16);
    /** However many lanes there are, each has room for the longest line, every byte of it escaped. */
    private static final int LEAST_LANE_BYTES = 1024 * 1024;

    private static final Duration CLOSE_WAIT = Duration.ofSeconds(2);

    interface Owner {
        /** Called on any thread. */
        void lost(long lines, String cause);

        /** Called on the writer's thread, which will carry what is appended meanwhile. */
        default void beforeRound(boolean last) {}
    }

    private final LineSink sink;
    private final Owner owner;
    private final Thread thread;
    private final List<Lane> lanes = new CopyOnWriteArrayList<>();
    private volatile int laneBytes = BACKLOG_BYTES;
    private volatile boolean closing;

    LineWriter(String threadName, WritableByteChannel channel, Owner owner) {
        this.sink = new LineSink(channel);
        this.owner = owner;
        this.thread = new Thread(this::run, threadName);
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    synchronized Lane newLane() {
        Lane lane = new Lane();
        lanes.add(lane);
        laneBytes = Math.max(LEAST_LANE_BYTES, BACKLOG_BYTES / lanes.size());
        return lane;
    }

    /** Starts a round now. */
    void hurry() {
        LockSupport.unpark(thread);
    }

    /** Writes what is waiting, but gives up on a destination that is stuck. The channel stays open. */
    void close() {
        closing = true;
        hurry();
        try {
            thread.join(CLOSE_WAIT.toMillis());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        boolean last = false;
        while (!last) {
            LockSupport.parkNanos(closing ? 0 : ROUND_NANOS);
            last = closing;
            owner.beforeRound(last);
            for (Lane lane : lanes) {
                write(lane.take(last));
            }
        }
    }

    private void write(LineBuffer batch) {
        ByteBuffer lines = batch.view();
        try {
            sink.write(lines);
        } catch (IOException failure) {
            long count = 0;
            while (lines.hasRemaining()) {
                count += lines.get() == '\n' ? 1 : 0;
            }
            owner.lost(count, failure.getMessage() == null ? "closed while stuck" : failure.getMessage());
        }
    }

    final class Lane {
        private LineBuffer filling = new LineBuffer();
        private LineBuffer spare = new LineBuffer();
        private boolean ended;

        /** False if the writer is closed. A line for which there is no room is reported as lost. */
        boolean append(LineBuffer line) {
            int before;
            boolean fits;
            synchronized (this) {
                if (ended || (closing && !Thread.currentThread().equals(thread))) {
                    return false;
                }
                before = filling.length();
                fits = before + line.length() <= laneBytes;
                if (fits) {
                    filling.put(line);
                }
            }
            if (!fits) {
                owner.lost(1, "the destination is too slow");
            } else if (before < HURRY_BYTES && before + line.length() >= HURRY_BYTES) {
                hurry();
            }
            return true;
        }

        /** The lines so far, valid until the next call. */
        private synchronized LineBuffer take(boolean last) {
            ended = last;
            LineBuffer taken = filling;
            // The memory of a backlog is given back.
            filling = spare.length() > LEAST_LANE_BYTES ? new LineBuffer() : spare;
            filling.cutTo(0);
            spare = taken;
            return taken;
        }
    }
}
