package rlgateway.engine.local;

import java.util.Arrays;

/**
 * Rows of {@code long} fields, numbered from 1. They lie in pages that never move, so growing copies nothing, and the
 * collector sees one object without references for each page.
 */
final class Rows {
    static final int NONE = 0;

    /** The field that joins the free rows. */
    static final int LINK = 0;

    /** 128 rows: a table with one key takes 11 KB, and a million keys make only 16,000 objects. */
    private static final int PAGE_BITS = 7;

    private static final int IN_PAGE = (1 << PAGE_BITS) - 1;

    private final int width;
    private long[][] pages = new long[1][];
    private int highest;
    private int firstFree = NONE;
    private int size;

    Rows(int width) {
        this.width = width;
    }

    long get(int row, int field) {
        return pages[row >>> PAGE_BITS][(row & IN_PAGE) * width + field];
    }

    /** Reads a field that holds the number of a row. */
    int link(int row, int field) {
        return (int) get(row, field);
    }

    void set(int row, int field, long value) {
        pages[row >>> PAGE_BITS][(row & IN_PAGE) * width + field] = value;
    }

    void add(int row, int field, long amount) {
        pages[row >>> PAGE_BITS][(row & IN_PAGE) * width + field] += amount;
    }

    /** The new row's fields may hold anything. */
    int allocate() {
        size++;
        if (firstFree != NONE) {
            int row = firstFree;
            firstFree = link(row, LINK);
            return row;
        }
        int page = ++highest >>> PAGE_BITS;
        if (page == pages.length) {
            pages = Arrays.copyOf(pages, page * 2);
        }
        if (pages[page] == null) {
            pages[page] = new long[width << PAGE_BITS];
        }
        return highest;
    }

    void free(int row) {
        free(row, row, 1);
    }

    /** Frees, without reading them, rows that {@link #LINK} joins from the first to the last. */
    void free(int first, int last, int count) {
        set(last, LINK, firstFree);
        firstFree = first;
        size -= count;
    }

    int size() {
        return size;
    }

    /** Whether copying the rows in use elsewhere would free most of the pages. */
    boolean sparse() {
        return highest > IN_PAGE && size < highest / 4;
    }
}
