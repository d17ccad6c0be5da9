package rlgateway.engine.ratelimitly;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import rlgateway.engine.Counter;
import rlgateway.rules.Octets;

/** The names under which counters live in the service. Changing one starts its count afresh for every deployment. */
final class WireNames {
    private static final int SHADOW = 1;
    private static final int BY_ADDRESS = 2;
    private static final int OWN_NAME = 4;

    private WireNames() {}

    /** Plain text wherever that is unambiguous, so that an application can name the same bucket. */
    static byte[] of(Counter counter) {
        String wireName = counter.wireName();
        int shadow = counter.shadow() ? SHADOW : 0;
        if (wireName != null) {
            return shadow == 0 ? Octets.bytes(wireName) : framed(SHADOW | OWN_NAME, wireName, List.of());
        }
        int flags = shadow | (counter.key().byAddress() ? BY_ADDRESS : 0);
        List<String> values = counter.key().values();
        return flags == 0 && values.size() == 1 && counter.bucket().indexOf(':') < 0
                ? Octets.bytes(counter.bucket() + ':' + values.get(0))
                : framed(flags, counter.bucket(), values);
    }

    /** Starts with a NUL, as no bucket's name does, and gives each part's length, so that no value can imitate another. */
    private static byte[] framed(int flags, String name, List<String> values) {
        var out = new ByteArrayOutputStream();
        out.write(0);
        out.write(flags);
        writePart(name, out);
        values.forEach(value -> writePart(value, out));
        return out.toByteArray();
    }

    private static void writePart(String text, ByteArrayOutputStream out) {
        byte[] bytes = Octets.bytes(text);
        out.writeBytes(ByteBuffer.allocate(4).putInt(bytes.length).array());
        out.writeBytes(bytes);
    }
}
