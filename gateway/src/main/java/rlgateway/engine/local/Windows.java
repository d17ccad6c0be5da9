package rlgateway.engine.local;

import static rlgateway.engine.local.Rows.NONE;

/**
 * Sliding windows, each a list of (time of the last spend, count), oldest first. Spends in the same 32nd of a window
 * share an entry, so a window has at most 33, and no token returns early or more than that 32nd late.
 */
final class Windows {
    static final int CELLS = 32;

    /** The first fields of a window's row belong to the {@link KeyTable}. */
    private static final int LENGTH = KeyTable.FIELDS;

    private static final int LIMIT = LENGTH + 1;
    private static final int USED = LENGTH + 2;

    /** The entries form a ring, so the one after the newest is the oldest. */
    private static final int NEWEST = LENGTH + 3;

    private static final int ENTRIES = LENGTH + 4;
    static final int FIELDS = LENGTH + 5;

    private static final int NEXT = Rows.LINK;
    private static final int TIME = 1;
    private static final int COUNT = 2;
    static final int ENTRY_FIELDS = 3;

    final Rows rows = new Rows(FIELDS);
    private final Rows entries = new Rows(ENTRY_FIELDS);

    int open(long length) {
        int window = rows.allocate();
        rows.set(window, LENGTH, length);
        rows.set(window, USED, 0);
        rows.set(window, NEWEST, NONE);
        rows.set(window, ENTRIES, 0);
        return window;
    }

    void close(int window) {
        int newest = newest(window);
        if (newest != NONE) {
            entries.free(entries.link(newest, NEXT), newest, (int) rows.get(window, ENTRIES));
        }
        rows.free(window);
    }

    /** Reads one entry only, as {@link #close} does, so that sweeping busy keys takes no longer than light ones. */
    boolean expired(int window, long now) {
        int newest = newest(window);
        return newest == NONE || entries.get(newest, TIME) <= now - rows.get(window, LENGTH);
    }

    /** Drops what has expired, and tells what is left. The other methods expect this to have been called. */
    long used(int window, long now) {
        long expired = now - rows.get(window, LENGTH);
        for (int newest = newest(window);
                newest != NONE && entries.get(entries.link(newest, NEXT), TIME) <= expired;
                newest = newest(window)) {
            dropAfter(window, newest);
        }
        return rows.get(window, USED);
    }

    /** The part of its latest limit that the window has used. */
    double fill(int window, long now) {
        return (double) used(window, now) / Math.max(1, rows.get(window, LIMIT));
    }

    /** @param limit is kept only to tell how full the window is */
    void spend(int window, long tokens, long limit, long now) {
        rows.set(window, LIMIT, limit);
        int newest = newest(window);
        if (newest == NONE || entries.get(newest, TIME) < cellStart(window, now)) {
            append(window, now, tokens);
        } else {
            entries.set(newest, TIME, Math.max(now, entries.get(newest, TIME)));
            entries.add(newest, COUNT, tokens);
            rows.add(window, USED, tokens);
        }
    }

    /** Gives back tokens, unless they have returned by themselves. */
    void refund(int window, long tokens, long spentAt) {
        int newest = newest(window);
        if (newest == NONE) {
            return;
        }
        long cell = cellStart(window, spentAt);
        int before = newest;
        do {
            int entry = entries.link(before, NEXT);
            if (cellStart(window, entries.get(entry, TIME)) == cell) {
                if (entries.get(entry, COUNT) <= tokens) {
                    dropAfter(window, before);
                } else {
                    entries.add(entry, COUNT, -tokens);
                    rows.add(window, USED, -tokens);
                }
                return;
            }
            before = entry;
        } while (before != newest);
    }

    /** How long until this many of the spent tokens have returned; 0 if fewer are spent. */
    long untilReturned(int window, long tokens, long now) {
        if (tokens > rows.get(window, USED)) {
            return 0;
        }
        int entry = newest(window);
        long returned = 0;
        do {
            entry = entries.link(entry, NEXT);
            returned += entries.get(entry, COUNT);
        } while (returned < tokens);
        return entries.get(entry, TIME) + rows.get(window, LENGTH) - now;
    }

    /** Makes the same window in {@code other}, and gives its row there. */
    int copy(int window, Windows other) {
        int copy = other.open(rows.get(window, LENGTH));
        other.rows.set(copy, LIMIT, rows.get(window, LIMIT));
        int newest = newest(window);
        if (newest != NONE) {
            int entry = newest;
            do {
                entry = entries.link(entry, NEXT);
                other.append(copy, entries.get(entry, TIME), entries.get(entry, COUNT));
            } while (entry != newest);
        }
        return copy;
    }

    boolean sparse() {
        return entries.sparse();
    }

    private int newest(int window) {
        return rows.link(window, NEWEST);
    }

    private long cellStart(int window, long time) {
        return time - Math.floorMod(time, (rows.get(window, LENGTH) + CELLS - 1) / CELLS);
    }

    private void append(int window, long time, long count) {
        int newest = newest(window);
        int entry = entries.allocate();
        entries.set(entry, TIME, time);
        entries.set(entry, COUNT, count);
        if (newest == NONE) {
            entries.set(entry, NEXT, entry);
        } else {
            entries.set(entry, NEXT, entries.get(newest, NEXT));
            entries.set(newest, NEXT, entry);
        }
        rows.set(window, NEWEST, entry);
        rows.add(window, USED, count);
        rows.add(window, ENTRIES, 1);
    }

    private void dropAfter(int window, int before) {
        int entry = entries.link(before, NEXT);
        entries.set(before, NEXT, entries.get(entry, NEXT));
        if (entry == newest(window)) {
            rows.set(window, NEWEST, entry == before ? NONE : before);
        }
        rows.add(window, USED, -entries.get(entry, COUNT));
        rows.add(window, ENTRIES, -1);
        entries.free(entry);
    }
}
