package rlgateway.testing;

import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Writes a patterned stream of bytes on a thread of its own, as fast as its reader lets it. */
public final class Flood {
    private static final byte[] BLOCK = new byte[1 << 16];

    static {
        new Random(1).nextBytes(BLOCK);
    }

    private final AtomicLong written = new AtomicLong();
    private final CompletableFuture<Boolean> whole = new CompletableFuture<>();

    /** @param size a multiple of 64 KiB */
    public Flood(Wire wire, long size) {
        Thread writer = new Thread(() -> {
            try {
                while (written.get() < size) {
                    wire.socket().getOutputStream().write(BLOCK);
                    written.addAndGet(BLOCK.length);
                }
                whole.complete(true);
            } catch (IOException closed) {
                whole.complete(false);
            }
        });
        writer.setDaemon(true);
        writer.start();
    }

    /** Waits until it has stopped making progress, and gives how much it has written. */
    public long awaitStall() throws InterruptedException {
        long before;
        do {
            before = written.get();
            Thread.sleep(200);
        } while (before == 0 || written.get() != before);
        return before;
    }

    /** Waits for its end, and tells whether all was written. */
    public boolean whole() {
        return whole.join();
    }

    /** Reads up to this many bytes of a flood, and gives how many came before the end or a wrong byte. */
    public static long read(Wire wire, long size) throws IOException {
        byte[] block = new byte[BLOCK.length];
        long count = 0;
        while (count < size
                && wire.in().readNBytes(block, 0, block.length) == block.length
                && Arrays.equals(block, BLOCK)) {
            count += block.length;
        }
        return count;
    }
}
