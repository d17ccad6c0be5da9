package rlgateway.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.concurrent.atomic.AtomicInteger;

/** One request, and what its client and the upstreams saw of it. */
final class Trip {
    enum Ending {
        /** The client had the whole answer. */
        WHOLE,
        /** The answer was visibly cut short. */
        CUT,
        /** The client left after the gateway must have had the request. */
        LEFT,
        /** The client reset its connection or stream at once, which may have overtaken the request. */
        RESET
    }

    final String id;
    final String path;
    final String method;
    final AtomicInteger arrivals = new AtomicInteger();

    /** 0 until a response's head has come. */
    volatile int status;

    volatile boolean fromUpstream;
    volatile Ending ending = Ending.CUT;

    Trip(String id, String method, String path) {
        this.id = id;
        this.method = method;
        this.path = path;
    }

    /** A body that no other request or response has. */
    static String body(String id, int length) {
        String unit = "<" + id + ">";
        return unit.repeat(length / unit.length() + 1).substring(0, length);
    }

    static boolean startsBodyOf(String id, byte[] bytes) {
        return new String(bytes, ISO_8859_1).equals(body(id, bytes.length));
    }

    @Override
    public String toString() {
        return "%s %s %s (status %d, %s, %d arrivals)".formatted(id, method, path, status, ending, arrivals.get());
    }
}
