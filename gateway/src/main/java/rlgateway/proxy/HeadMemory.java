package rlgateway.proxy;

import io.netty.channel.Channel;
import io.vertx.core.http.HttpServerRequest;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import rlgateway.rules.Events;

/**
 * The part of the heap that large request heads and HTTP/2 streams may fill. Each is within its own limit, but a few
 * thousand connections that send the largest would otherwise end the process.
 */
final class HeadMemory {
    /** What a connection may hold without asking, so that usual requests never touch the shared count. */
    private static final int FREE_BYTES = 8 * 1024;

    /** The largest head that is free. */
    static final int STEP_BYTES = FREE_BYTES / 2;

    /** An allowance for the objects of a request, or of one of its header lines, beside their text. */
    private static final int STREAM_BYTES = 2048;

    private static final int LINE_BYTES = 96;

    private final long limit = Runtime.getRuntime().maxMemory() / 5;
    private final AtomicLong used = new AtomicLong();
    private final Events events;

    HeadMemory(Events events) {
        this.events = events;
    }

    Share shareOf(Channel channel) {
        Share share = new Share();
        channel.closeFuture().addListener(closed -> {
            share.closed = true;
            share.giveBack();
        });
        return share;
    }

    /** One connection's. Each method that gives a boolean tells whether there is room. */
    final class Share {
        private long taken;
        private long arrived;
        private long largest;
        private boolean closed;

        /** Bytes have come on an HTTP/1 connection that has no request open. */
        void arrived(int bytes) {
            arrived += bytes;
        }

        /** Netty keeps a buffer as large as the longest line until the connection closes, so a head counts twice. */
        boolean holdsUnfinishedHead() {
            return holds(2 * arrived);
        }

        boolean holdsRequest(HttpServerRequest request) {
            boolean small = arrived <= STEP_BYTES;
            arrived = 0;
            if (small) {
                return true;
            }
            // Some of what arrived may have been body, or TLS's own.
            long head = Math.max(largest, sizeOf(request));
            giveBack();
            largest = head;
            return holds(2 * head);
        }

        boolean holdsStream(HttpServerRequest request, int openStreams) {
            largest = Math.max(largest, STREAM_BYTES + sizeOf(request));
            return holds(openStreams * largest);
        }

        void giveBack() {
            if (taken > 0) {
                used.addAndGet(-taken);
            }
            taken = 0;
            largest = 0;
        }

        private boolean holds(long bytes) {
            long more = bytes - FREE_BYTES - taken;
            if (more <= 0 || closed) {
                return true;
            }
            if (used.addAndGet(more) > limit) {
                used.addAndGet(-more);
                events.warn("request_memory_full", "bytes", limit, "hint", "give the gateway a larger heap");
                return false;
            }
            taken += more;
            return true;
        }
    }

    private static long sizeOf(HttpServerRequest request) {
        long size = request.uri() == null ? 0 : request.uri().length();
        for (Map.Entry<String, String> line : request.headers()) {
            size += LINE_BYTES + line.getKey().length() + line.getValue().length();
        }
        return size;
    }
}
