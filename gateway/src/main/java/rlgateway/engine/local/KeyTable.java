package rlgateway.engine.local;

import static rlgateway.engine.local.Rows.NONE;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;

/** Finds one shard's windows by fingerprint: a chained hash table of row numbers. The shard's lock guards it. */
final class KeyTable {
    private static final int HIGH = 0;
    private static final int LOW = 1;
    private static final int CHAIN = 2;
    static final int FIELDS = 3;

    private static final int FEWEST_CHAINS = 16;

    private final AtomicInteger keysInAllTables;
    private Windows windows = new Windows();
    private int[] chains = new int[FEWEST_CHAINS];

    KeyTable(AtomicInteger keysInAllTables) {
        this.keysInAllTables = keysInAllTables;
    }

    Windows windows() {
        return windows;
    }

    int find(Fingerprint key) {
        Rows rows = windows.rows;
        int row = chains[chainOf(key.low())];
        while (row != NONE && (rows.get(row, LOW) != key.low() || rows.get(row, HIGH) != key.high())) {
            row = rows.link(row, CHAIN);
        }
        return row;
    }

    /** Adds an empty window. Rows that were found earlier are no longer valid. */
    int insert(Fingerprint key, long length, long now) {
        if (windows.rows.size() >= chains.length) {
            sweep(now);
        }
        int row = windows.open(length);
        link(row, key);
        keysInAllTables.incrementAndGet();
        return row;
    }

    void remove(int row) {
        Rows rows = windows.rows;
        int chain = chainOf(rows.get(row, LOW));
        if (chains[chain] == row) {
            chains[chain] = rows.link(row, CHAIN);
        } else {
            int before = chains[chain];
            while (rows.link(before, CHAIN) != row) {
                before = rows.link(before, CHAIN);
            }
            rows.set(before, CHAIN, rows.get(row, CHAIN));
        }
        windows.close(row);
        keysInAllTables.decrementAndGet();
    }

    Fingerprint keyOf(int row) {
        return new Fingerprint(windows.rows.get(row, HIGH), windows.rows.get(row, LOW));
    }

    /**
     * Shows rows to {@code more}, which may remove the one it is shown, until it says false.
     *
     * @param from any number; picks the first row
     * @return true if every row was shown
     */
    boolean scan(int from, IntPredicate more) {
        for (int step = 0; step < chains.length; step++) {
            int row = chains[chainOf((long) from + step)];
            while (row != NONE) {
                int next = windows.rows.link(row, CHAIN);
                if (!more.test(row)) {
                    return false;
                }
                row = next;
            }
        }
        return true;
    }

    /** Drops the keys whose tokens have all returned, and fits the table to the rest. */
    void sweep(long now) {
        scan(0, row -> {
            if (windows.expired(row, now)) {
                remove(row);
            }
            return true;
        });
        // Room for half as many again, so that each sweep of a full table is paid for by the inserts before it.
        int size = windows.rows.size();
        int wanted = Math.max(FEWEST_CHAINS, Integer.highestOneBit(size + size / 2) * 2);
        if (wanted > chains.length || wanted < chains.length / 2 || windows.sparse()) {
            rebuild(wanted);
        }
    }

    private void rebuild(int chainCount) {
        Windows old = windows;
        int[] oldChains = chains;
        windows = old.sparse() ? new Windows() : old;
        chains = new int[chainCount];
        for (int first : oldChains) {
            for (int row = first; row != NONE; ) {
                int next = old.rows.link(row, CHAIN);
                Fingerprint key = new Fingerprint(old.rows.get(row, HIGH), old.rows.get(row, LOW));
                link(windows == old ? row : old.copy(row, windows), key);
                row = next;
            }
        }
    }

    private void link(int row, Fingerprint key) {
        int chain = chainOf(key.low());
        windows.rows.set(row, HIGH, key.high());
        windows.rows.set(row, LOW, key.low());
        windows.rows.set(row, CHAIN, chains[chain]);
        chains[chain] = row;
    }

    private int chainOf(long low) {
        return (int) low & (chains.length - 1);
    }
}
