package rlgateway.soak;

import java.util.SplittableRandom;

/**
 * What a client is about to ask for, whatever its protocol.
 *
 * @param sent bytes of the request's body
 * @param size bytes of the response's body
 */
record Errand(Manner manner, String path, String key, int sent, int size, String extras) {
    enum Manner {
        PLAIN,
        SLOW_READER,
        SLOW_WRITER,
        /** Closes without waiting for the answer. */
        LEAVE_EARLY,
        RESET_AT_ONCE,
        LEAVE_MID_UPLOAD,
        LEAVE_MID_RESPONSE
    }

    private static final String[] PATHS = {
        "/open",
        "/open",
        "/close",
        "/local",
        "/flood",
        "/flood",
        "/flood",
        "/slots",
        "/adaptive",
        "/wait",
        "/settle",
        "/logins",
        "/shadow",
        "/guard",
        "/h2c",
        "/h2c",
        "/free",
        "/quota"
    };

    static Errand pick(SplittableRandom random) {
        String path = PATHS[random.nextInt(PATHS.length)];
        String key = path.equals("/flood")
                ? Long.toHexString(random.nextLong()).repeat(random.nextInt(20) == 0 ? 1000 : 1)
                : "user" + random.nextInt(3);
        int small = random.nextInt(2000);
        int large = random.nextInt(20_000, 300_000);
        String events = "&every=" + random.nextInt(5, 60);
        return switch (random.nextInt(50)) {
            case 0 -> new Errand(Manner.SLOW_READER, path, key, 0, 4 * large, "");
            case 1 -> new Errand(Manner.SLOW_WRITER, path, key, 1 + small, small, "");
            case 2, 3 -> new Errand(Manner.LEAVE_EARLY, path, key, 0, small, "&delay=" + random.nextInt(200));
            case 4, 5 -> new Errand(Manner.RESET_AT_ONCE, path, key, 0, small, "&delay=" + random.nextInt(50));
            case 6 -> new Errand(Manner.LEAVE_MID_UPLOAD, path, key, 2 + small, small, "");
            case 7 -> new Errand(Manner.LEAVE_MID_RESPONSE, path, key, 0, large, "");
            case 8 -> new Errand(Manner.LEAVE_MID_RESPONSE, path, key, 0, 100 * Upstream.EVENT_BYTES, events);
            case 9, 10 -> new Errand(Manner.PLAIN, path, key, 0, 10 * Upstream.EVENT_BYTES, events);
            case 11 -> new Errand(Manner.PLAIN, path, key, large / 5, large, "");
            case 12, 13, 14, 15 -> new Errand(Manner.PLAIN, path, key, 1 + small, small, "");
            case 16, 17, 18 -> new Errand(Manner.PLAIN, path, key, 0, small, "&status=401");
            case 19, 20, 21 -> new Errand(Manner.PLAIN, path, key, 0, small, "&delay=" + random.nextInt(400));
            default -> new Errand(Manner.PLAIN, path, key, 0, small, "");
        };
    }

    String method() {
        return sent == 0 ? "GET" : "POST";
    }

    String target() {
        return path + "?sent=" + sent + "&size=" + size + extras;
    }
}
