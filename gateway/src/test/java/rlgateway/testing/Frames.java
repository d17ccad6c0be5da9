package rlgateway.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** HTTP/2 as it goes on a {@link Wire}. */
public final class Frames {
    /** With empty settings. */
    public static final String PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(4, 0, 0, "");

    private Frames() {}

    public static String frame(int type, int flags, int stream, String payload) {
        ByteBuffer head = ByteBuffer.allocate(9)
                .putInt(payload.length() << 8 | type)
                .put((byte) flags)
                .putInt(stream);
        return new String(head.array(), ISO_8859_1) + payload;
    }

    /** HPACK for GET, http, a short path and the authority. */
    public static String headOf(String path) {
        return "\u0082\u0086\u0004" + (char) path.length() + path + "\u0001\u0001a";
    }

    /** A whole request, with END_STREAM and END_HEADERS. */
    public static String get(int stream, String path) {
        return frame(1, 5, stream, headOf(path));
    }

    /** Skips to the first frame of this type, and gives its stream and the number that ends its fixed part. */
    public static List<Integer> awaitFrame(Wire wire, int type) throws IOException {
        while (true) {
            ByteBuffer head = ByteBuffer.wrap(wire.in().readNBytes(9));
            ByteBuffer payload = ByteBuffer.wrap(wire.in().readNBytes(head.getInt(0) >>> 8));
            if (head.get(3) == type) {
                return List.of(head.getInt(5), payload.getInt(type == 7 ? 4 : 0));
            }
        }
    }
}
