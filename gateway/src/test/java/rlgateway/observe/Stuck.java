package rlgateway.observe;

import java.io.ByteArrayOutputStream;
import java.util.concurrent.CompletableFuture;

/** A stream that takes nothing until it is released, like a pipe that nobody reads. */
final class Stuck extends ByteArrayOutputStream {
    private final CompletableFuture<Void> released = new CompletableFuture<>();

    void release() {
        released.complete(null);
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // Readers must not wait for the release.
    public void write(byte[] bytes, int offset, int length) {
        released.join();
        super.write(bytes, offset, length);
    }
}
