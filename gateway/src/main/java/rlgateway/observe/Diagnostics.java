package rlgateway.observe;

import java.io.OutputStream;
import java.nio.channels.Channels;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Events;

/** Writes each event as one line, {@code TIME LEVEL name field=value ...}, and counts it. */
public final class Diagnostics implements Events, AutoCloseable {
    /** Enough for a start or a reload that says the same of many servers or rules. */
    static final int BURST = 50;

    private static final long LINE_GAP_NANOS = 1_000_000_000;
    /** Whoever asks for debug events wants to see single requests. */
    private static final long DEBUG_LINE_GAP_NANOS = 10_000_000;

    private static final int MAX_VALUE_LENGTH = 2000;

    private final LongSupplier nanos;
    private final LineWriter writer;
    private final LineWriter.Lane lane;
    private final LineBuffer line = new LineBuffer();
    private final Timestamps times = new Timestamps();
    private final LongAdder lost = new LongAdder();
    /** Names are constants in the code, which bounds this. */
    private final Map<String, Tally> tallies = new ConcurrentHashMap<>();

    private volatile Level configured = Level.INFO;
    private volatile @Nullable TemporaryLevel temporary;

    private record TemporaryLevel(Level level, long endNanos) {}

    /** @param stream is never closed */
    public Diagnostics(OutputStream stream) {
        this(stream, System::nanoTime);
    }

    Diagnostics(OutputStream stream, LongSupplier nanos) {
        this.nanos = nanos;
        this.writer = new LineWriter("rl-diagnostics", Channels.newChannel(stream), new Housekeeping());
        this.lane = writer.newLane();
        writer.start();
    }

    /** The level of the configuration. */
    public void setLevel(Level level) {
        configured = level;
    }

    /** Puts this level in place of the configured one for a time, which a reload does not cut short. */
    public synchronized void setLevelFor(Level level, Duration time) {
        temporary = new TemporaryLevel(level, nanos.getAsLong() + time.toNanos());
    }

    public Level level() {
        TemporaryLevel current = temporary;
        return current != null && nanos.getAsLong() - current.endNanos() < 0 ? current.level() : configured;
    }

    @Override
    public boolean debugging() {
        return level() == Level.DEBUG;
    }

    @Override
    public void emit(Level level, String name, Object... fields) {
        boolean wanted = level.compareTo(level()) >= 0;
        // Callers skip debug events unless they are wanted, so a count of the others would mean nothing.
        if (!wanted && level == Level.DEBUG) {
            return;
        }
        Tally tally = tallies.computeIfAbsent(name, unused -> new Tally(level, nanos.getAsLong()));
        tally.total.increment();
        if (wanted && tally.takeTurn(nanos.getAsLong())) {
            write(level, name, fields, tally.suppressed.sumThenReset());
        } else if (wanted) {
            tally.suppressed.increment();
        }
    }

    @Override
    public void fault(Throwable fault) {
        OutOfMemory.exitIfBehind(fault);
        Events.super.fault(fault);
    }

    /** How often each event has happened, written or not. */
    public Map<String, Long> counts() {
        Map<String, Long> counts = new TreeMap<>();
        tallies.forEach((name, tally) -> counts.put(name, tally.total.sum()));
        return counts;
    }

    /** Lines that the stream did not take. Suppressed events are not among them. */
    public long lostLines() {
        return lost.sum();
    }

    /** Writes the lines that are waiting, unless the stream is stuck. */
    @Override
    public void close() {
        writer.close();
    }

    private synchronized void write(Level level, String name, Object[] fields, long suppressed) {
        line.cutTo(0);
        times.iso8601(System.currentTimeMillis(), line);
        line.put(' ');
        line.text(level.name(), Escape.PROSE);
        line.put(' ');
        line.text(name, Escape.PROSE);
        for (int at = 0; at + 1 < fields.length; at += 2) {
            putField(String.valueOf(fields[at]), String.valueOf(fields[at + 1]));
        }
        if (suppressed > 0) {
            putField("suppressed", Long.toString(suppressed));
        }
        line.put('\n');
        lane.append(line);
        writer.hurry();
    }

    private void putField(String name, String value) {
        line.put(' ');
        line.text(name, Escape.PROSE);
        line.put('=');
        line.text(
                value.length() > MAX_VALUE_LENGTH ? value.substring(0, MAX_VALUE_LENGTH) + "..." : value, Escape.PROSE);
    }

    private final class Housekeeping implements LineWriter.Owner {
        @Override
        public void lost(long lines, String cause) {
            lost.add(lines);
        }

        @Override
        public void beforeRound(boolean last) {
            long now = nanos.getAsLong();
            forgetEndedLevel(now);
            // While a flood lasts, its own lines carry the count. This tells of the tail.
            tallies.forEach((name, tally) -> {
                if (tally.suppressed.sum() > 0 && (last || tally.hasMissedATurn(now))) {
                    write(tally.level, name, new Object[0], tally.suppressed.sumThenReset());
                }
            });
        }
    }

    /** Spares {@link #debugging} the clock. */
    private synchronized void forgetEndedLevel(long now) {
        TemporaryLevel current = temporary;
        if (current != null && now - current.endNanos() >= 0) {
            temporary = null;
        }
    }

    /** One name's count, and its allowance of lines: a burst, then one line a gap. */
    private static final class Tally {
        final Level level;
        final LongAdder total = new LongAdder();
        final LongAdder suppressed = new LongAdder();
        private final long gap;
        /** When the whole burst will be allowed again. */
        private final AtomicLong restedAt;

        Tally(Level level, long now) {
            this.level = level;
            this.gap = level == Level.DEBUG ? DEBUG_LINE_GAP_NANOS : LINE_GAP_NANOS;
            this.restedAt = new AtomicLong(now);
        }

        boolean takeTurn(long now) {
            while (true) {
                long rested = restedAt.get();
                long owed = Math.max(0, rested - now);
                if (owed > (BURST - 1) * gap) {
                    return false;
                }
                if (restedAt.compareAndSet(rested, now + owed + gap)) {
                    return true;
                }
            }
        }

        boolean hasMissedATurn(long now) {
            return restedAt.get() - now <= (BURST - 2) * gap;
        }
    }
}
